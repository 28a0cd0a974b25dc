cmake_minimum_required(VERSION 4.4)

set(version_file ${CMAKE_CURRENT_SOURCE_DIR}/experiments/winnow_lab/version.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_file})
file(STRINGS ${version_file} version REGEX "^VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Winnow VERSION ${version} LANGUAGES C CXX DESCRIPTION "A multicore Java VM for garbage-collection research")

option(WINNOW_WIDE_REFS "Use 64-bit references, whatever the size of the heap" OFF)
option(WINNOW_BOTH_WIDTHS "Also build a VM with 64-bit references, for the launcher to pick" OFF)
set(WINNOW_SANITIZER "" CACHE STRING "Build with this sanitizer: thread or address")
option(WINNOW_DEBUG_CHECKS "Compile the costly internal checks in" OFF)
option(WINNOW_WARNINGS_ARE_ERRORS "Stop at a compiler warning" ON)

include(gc/plugin/require_compiler.cmake)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WINNOW_WARNINGS_ARE_ERRORS})
set(CMAKE_LINKER_TYPE MOLD)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Plug-ins can link to a protected symbol, yet the VM's own calls to it are direct.
set(CMAKE_CXX_VISIBILITY_PRESET protected)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Programs are installed just as they were built, and find libraries that are outside the system's folders. An RPATH,
# unlike a RUNPATH, comes before LD_LIBRARY_PATH, where a cluster may have other versions of them.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_link_options(LINKER:--disable-new-dtags)

# The folder of the compiler's runtime libraries, which may be newer than the ones that the system's loader finds.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so OUTPUT_VARIABLE compiler_runtime
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${compiler_runtime} compiler_runtime)
cmake_path(GET compiler_runtime PARENT_PATH compiler_runtime)

# Heap memory is read under whatever type the Java program asks for, hence no strict aliasing. Java rounds every
# floating-point operation, hence no contraction.
add_compile_options($<IF:$<CONFIG:Debug>,-Og,-O2> $<IF:$<CONFIG:Debug>,-g2,-g1> -Wall -Wextra
                    -Wno-invalid-offsetof -fno-strict-aliasing -ffp-contract=off -fno-math-errno)
add_compile_definitions(WINNOW_WIDE_REFS=$<BOOL:${WINNOW_WIDE_REFS}>
                        WINNOW_DEBUG_CHECKS=$<BOOL:${WINNOW_DEBUG_CHECKS}>)
if(WINNOW_SANITIZER)
  add_compile_options(-fsanitize=${WINNOW_SANITIZER})
  add_link_options(-fsanitize=${WINNOW_SANITIZER})
  # g++ warns that ThreadSanitizer does not model fences.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
include_directories(${PROJECT_SOURCE_DIR})

# Not std::format, which compiles its whole formatter again in each file that calls it: that doubles the build's time.
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# winnow_find_library(NAME HEADER) makes the target system::NAME, for a library that has no CMake package.
function(winnow_find_library name header)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(system::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(system::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                                   INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

# A layer is every source file below its folder. Options and collectors register themselves, so layers are
# linked whole.
function(winnow_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(winnow_${name}_archive STATIC ${sources})
  target_link_libraries(winnow_${name}_archive PUBLIC ${ARGN})
  add_library(winnow_${name} INTERFACE)
  target_link_libraries(winnow_${name} INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,winnow_${name}_archive>")
endfunction()

enable_testing()
foreach(folder support memory threads gc vm experiments)
  add_subdirectory(${folder})
endforeach()
# The target tests/all builds what the tests need, and unit_tests builds the unit tests.
add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(packaging)
