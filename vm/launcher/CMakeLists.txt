# Lays out build/jdk: our launchers and libjvm.so, and links to the rest of the installed JDK.
file(MAKE_DIRECTORY ${java_home}/bin ${java_home}/lib/server ${PROJECT_BINARY_DIR}/bin)
file(GLOB entries RELATIVE ${WINNOW_JDK} ${WINNOW_JDK}/* ${WINNOW_JDK}/lib/*)
list(FILTER entries EXCLUDE REGEX "^(bin|lib|lib/(server|client|zero|dcevm|jvm\\.cfg.*|libjli\\.so))$")
foreach(entry ${entries})
  file(CREATE_LINK ${WINNOW_JDK}/${entry} ${java_home}/${entry} SYMBOLIC)
endforeach()
# libjli is a copy, because through a link it could find the installed JDK's home, and HotSpot in it.
configure_file(${WINNOW_JDK}/lib/libjli.so ${java_home}/lib/libjli.so COPYONLY)
file(CONFIGURE OUTPUT ${java_home}/lib/jvm.cfg CONTENT "-server KNOWN\n-client IGNORE\n")

add_executable(java launcher.cpp)
set_target_properties(java PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${java_home}/bin BUILD_WITH_INSTALL_RPATH ON
                                      INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH OFF)
target_link_libraries(java PRIVATE ${java_home}/lib/libjli.so)
# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH.
target_link_options(java PRIVATE LINKER:--disable-new-dtags)
file(STRINGS ${WINNOW_JDK}/release version REGEX "^JAVA_RUNTIME_VERSION=|^JAVA_VERSION=" LIMIT_COUNT 1)
string(REGEX REPLACE "^[A-Z_]*=" "" version "${version}")
target_compile_definitions(java PRIVATE WINNOW_JDK_VERSION=${version})

# jemalloc's thread-locals are too large for a library that is loaded later, so the launcher brings it. A
# sanitizer has an allocator of its own.
if(NOT WINNOW_SANITIZER)
  find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
  target_link_libraries(java PRIVATE -Wl,--push-state,--no-as-needed ${JEMALLOC_LIBRARY} -Wl,--pop-state)
endif()

# The launcher knows each tool by its own file name, so the tools are hard links and `winnow` is a symbolic one.
foreach(tool jar jarsigner javac javadoc javap jdeprscan jdeps jimage jlink jmod jrunscript jshell keytool rmiregistry
             serialver)
  add_custom_command(TARGET java POST_BUILD COMMAND ln -f ${java_home}/bin/java ${java_home}/bin/${tool} VERBATIM)
endforeach()
file(CREATE_LINK ../jdk/bin/java ${PROJECT_BINARY_DIR}/bin/winnow SYMBOLIC)

add_custom_target(winnow)
add_dependencies(winnow java jvm)

install(DIRECTORY ${java_home} DESTINATION . USE_SOURCE_PERMISSIONS)
install(FILES ${PROJECT_BINARY_DIR}/bin/winnow DESTINATION bin)
