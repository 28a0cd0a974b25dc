cmake_minimum_required(VERSION 3.25)
project(Winnow VERSION 0.1.0 LANGUAGES C CXX)

option(WINNOW_WIDE_REFS "Use 64-bit references, for heaps above 32 GiB" OFF)
set(WINNOW_SANITIZER "" CACHE STRING "Build with this sanitizer: thread or address")
option(WINNOW_DEBUG_CHECKS "Compile the costly internal checks in" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Plug-ins can link to a protected symbol, yet the VM's own calls to it are direct.
set(CMAKE_CXX_VISIBILITY_PRESET protected)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Heap memory is read under whatever type the Java program asks for, hence no strict aliasing. Java rounds every
# floating-point operation, hence no contraction.
add_compile_options(-O2 -g1 -Wall -Wextra -Werror -Wno-invalid-offsetof -fno-strict-aliasing -ffp-contract=off
                    -fno-math-errno)
add_compile_definitions(WINNOW_WIDE_REFS=$<BOOL:${WINNOW_WIDE_REFS}>
                        WINNOW_DEBUG_CHECKS=$<BOOL:${WINNOW_DEBUG_CHECKS}>)
add_link_options(-fuse-ld=mold)
if(WINNOW_SANITIZER)
  add_compile_options(-fsanitize=${WINNOW_SANITIZER})
  add_link_options(-fsanitize=${WINNOW_SANITIZER})
  # g++ warns that ThreadSanitizer does not model fences.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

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
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
# The target tests/all builds what the tests need, and unit_tests builds the unit tests.
add_subdirectory(tests EXCLUDE_FROM_ALL)
# For winnow-lab check-collector.
install(PROGRAMS ${PROJECT_BINARY_DIR}/tests/unit/gc_tests DESTINATION tests/unit OPTIONAL)
