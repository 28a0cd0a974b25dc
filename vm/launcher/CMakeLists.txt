# Lays out build/jdk: our launchers and libjvm.so, and links to the rest of the installed JDK. jdk_folder.cpp lays
# out the same for a JDK that is met only at run time.
file(MAKE_DIRECTORY ${java_home}/bin ${java_home}/lib/bundled ${java_home}/lib/server ${PROJECT_BINARY_DIR}/bin)
file(GLOB entries RELATIVE ${WINNOW_JDK} ${WINNOW_JDK}/* ${WINNOW_JDK}/lib/*)
list(FILTER entries EXCLUDE REGEX "^(bin|lib|lib/jvm\\.cfg.*)$")
foreach(entry ${entries})
  if(NOT EXISTS ${WINNOW_JDK}/${entry}/libjvm.so)
    file(CREATE_LINK ${WINNOW_JDK}/${entry} ${java_home}/${entry} SYMBOLIC)
  endif()
endforeach()
file(CONFIGURE OUTPUT ${java_home}/lib/jvm.cfg CONTENT "-server KNOWN\n-client IGNORE\n-wide KNOWN\n")

# A machine that only runs Winnow need not have the compiler.
foreach(library libstdc++.so.6 libgcc_s.so.1)
  set(path ${compiler_runtime}/${library})
  add_custom_command(OUTPUT ${java_home}/lib/bundled/${library} DEPENDS ${path} VERBATIM
                     COMMAND ${CMAKE_STRIP} --strip-debug -o ${java_home}/lib/bundled/${library} ${path})
  list(APPEND runtime ${java_home}/lib/bundled/${library})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(java ${sources} ${runtime})
set_target_properties(java PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${java_home}/bin INSTALL_RPATH "$ORIGIN/../lib/bundled")
target_compile_definitions(java PRIVATE WINNOW_VERSION="${PROJECT_VERSION}")
target_link_libraries(java PRIVATE winnow_support_archive ${CMAKE_DL_LIBS})
target_link_options(java PRIVATE LINKER:--export-dynamic-symbol=pthread_attr_setstacksize
                    LINKER:--export-dynamic-symbol=pthread_attr_setguardsize)

# jemalloc's thread-locals are too large for a library that is loaded later, so the launcher brings it. A
# sanitizer has an allocator of its own.
if(NOT WINNOW_SANITIZER)
  winnow_find_library(jemalloc jemalloc/jemalloc.h)
  target_link_libraries(java PRIVATE -Wl,--push-state,--no-as-needed system::jemalloc -Wl,--pop-state)
endif()

# The launcher knows each tool by its own file name, so the tools are hard links and `winnow` is a symbolic one.
foreach(tool jar jarsigner javac javadoc javap jdeprscan jdeps jimage jlink jmod jrunscript jshell keytool rmiregistry
             serialver)
  add_custom_command(TARGET java POST_BUILD COMMAND ln -f ${java_home}/bin/java ${java_home}/bin/${tool} VERBATIM)
endforeach()
file(CREATE_LINK ../jdk/bin/java ${PROJECT_BINARY_DIR}/bin/winnow SYMBOLIC)

add_custom_target(winnow)
add_dependencies(winnow java jvm)
