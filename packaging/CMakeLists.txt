# What is installed, and how it is packaged. docs/installing.md shows the layout.
set(private lib/winnow)
set(java_home ${PROJECT_BINARY_DIR}/jdk)

install(DIRECTORY ${java_home} DESTINATION ${private} USE_SOURCE_PERMISSIONS REGEX "/jdk/lib/wide$" EXCLUDE)
file(CREATE_LINK ../${private}/jdk/bin/java ${CMAKE_CURRENT_BINARY_DIR}/winnow SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/winnow DESTINATION bin)
install(PROGRAMS ${PROJECT_BINARY_DIR}/tests/unit/gc_tests ${PROJECT_BINARY_DIR}/tests/model/gc_replay
        DESTINATION ${private} OPTIONAL)

install(DIRECTORY ${PROJECT_BINARY_DIR}/include/winnow DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake/Winnow DESTINATION lib/cmake)

install(PROGRAMS ${PROJECT_BINARY_DIR}/experiments/installed/winnow-lab DESTINATION bin)
install(DIRECTORY ../experiments/winnow_lab ../experiments/studies DESTINATION share/winnow
        PATTERN __pycache__ EXCLUDE REGEX "/studies/jdk-[^/]*$" EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/winnow DESTINATION share)

install(DIRECTORY ../docs DESTINATION share/doc/winnow)
install(FILES ../README.md ../CHANGELOG.md ../CITATION.cff ../LICENSE ../NOTICES.md DESTINATION share/doc/winnow)

configure_file(install_source.cmake.in install_source.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_source.cmake)

# Installs what differs in a build tree with 64-bit references, beside the files of one with 32-bit references.
function(install_wide_half tree)
  install(PROGRAMS ${tree}/jdk/lib/server/libjvm.so DESTINATION ${private}/jdk/lib/wide ${ARGN})
  install(PROGRAMS ${tree}/tests/unit/gc_tests DESTINATION ${private} RENAME gc_tests-wide ${ARGN})
endfunction()

if(WINNOW_WIDE_REFS)
  install_wide_half(${PROJECT_BINARY_DIR} COMPONENT wide_half EXCLUDE_FROM_ALL)
endif()
if(WINNOW_BOTH_WIDTHS AND NOT WINNOW_WIDE_REFS)
  # The width is a constant in every layer, so the second VM is this project built once more.
  set(wide_tree ${PROJECT_BINARY_DIR}/wide)
  set(settings -DWINNOW_WIDE_REFS:BOOL=ON)
  foreach(name CMAKE_BUILD_TYPE CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS
               WINNOW_DEBUG_CHECKS WINNOW_JDK WINNOW_SANITIZER WINNOW_WARNINGS_ARE_ERRORS)
    list(APPEND settings "-D${name}:STRING=${${name}}")
  endforeach()
  include(ExternalProject)
  ExternalProject_Add(wide_vm SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${wide_tree} DEPENDS jvm gc_tests gc_replay
                      CMAKE_CACHE_ARGS ${settings} "-DCMAKE_PREFIX_PATH:STRING=${CMAKE_PREFIX_PATH}"
                      BUILD_COMMAND ${CMAKE_COMMAND} --build . --target jvm gc_tests BUILD_ALWAYS ON
                      USES_TERMINAL_BUILD ON INSTALL_COMMAND "")
  file(MAKE_DIRECTORY ${java_home}/lib/wide)
  file(CREATE_LINK ${wide_tree}/jdk/lib/server/libjvm.so ${java_home}/lib/wide/libjvm.so SYMBOLIC)
  install_wide_half(${wide_tree})
else()
  file(REMOVE_RECURSE ${java_home}/lib/wide)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME winnow)
set(CPACK_PACKAGE_CONTACT "The Winnow authors")
set(CPACK_PACKAGE_FILE_NAME winnow-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/finish_package.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Winnow runs Java 17 programs on the stock OpenJDK class library, under a choice of
collectors or one of your own. winnow-lab compares them.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(STRINGS ../experiments/packages.txt lab_packages REGEX "^[^#]")
list(JOIN lab_packages ", " lab_packages)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openjdk-17-jdk-headless, ${lab_packages}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libc6-dev, make")  # for plug-ins, beside the user's GCC and CMake
include(CPack)
