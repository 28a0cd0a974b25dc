include(jdk/find_jdk.cmake)
winnow_find_library(ffi ffi.h)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/vm/launcher/[^/]*$")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(has_compiler 1)
else()
  set(has_compiler 0)
  list(FILTER sources EXCLUDE REGEX "/vm/compiler/x86_64/")
endif()

add_library(winnow_vm_archive STATIC ${sources})
target_include_directories(winnow_vm_archive SYSTEM PUBLIC ${WINNOW_JDK}/include ${WINNOW_JDK}/include/linux)
target_compile_definitions(winnow_vm_archive PUBLIC WINNOW_HAS_COMPILER=${has_compiler})
target_link_libraries(winnow_vm_archive PUBLIC winnow_gc system::ffi ZLIB::ZLIB ${CMAKE_DL_LIBS})
# Their loops are written for the vectoriser.
set_source_files_properties(jdk/array_kernels.cpp PROPERTIES COMPILE_OPTIONS -O3)
# Each handler is to end in its own indirect jump, which GCSE and cross-jumping would merge. The second is turned off
# by a parameter, since clang-tidy refuses the flag.
set_source_files_properties(interpreter/interpreter.cpp PROPERTIES COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;--param=max-crossjump-edges=0>")
set_property(SOURCE jdk/properties.cpp PROPERTY COMPILE_DEFINITIONS WINNOW_VERSION="${PROJECT_VERSION}"
             WINNOW_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
if(has_compiler)
  find_package(asmjit REQUIRED)
  target_link_libraries(winnow_vm_archive PUBLIC asmjit::asmjit)
  # See compiler/x86_64/asmjit_stderr.cpp.
  target_link_options(winnow_vm_archive INTERFACE LINKER:--wrap=stderr)
endif()
add_library(winnow_vm INTERFACE)
target_link_libraries(winnow_vm INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,winnow_vm_archive>")

# The JDK's libraries find the VM by its soname and its version node. Unloading it would crash oneTBB's workers.
set(java_home ${PROJECT_BINARY_DIR}/jdk)
add_library(jvm SHARED $<TARGET_OBJECTS:winnow_vm_archive>)
target_link_libraries(jvm PRIVATE $<TARGET_PROPERTY:winnow_vm_archive,INTERFACE_LINK_LIBRARIES>)
target_link_options(jvm PRIVATE $<TARGET_PROPERTY:winnow_vm_archive,INTERFACE_LINK_OPTIONS>
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/jdk/exports.map
                    LINKER:--exclude-libs=libasmjit.a LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs
                    LINKER:--wrap=__cxa_atexit) # see jdk/shutdown.cpp
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${java_home}/lib/server LINKER_LANGUAGE CXX
                                     INSTALL_RPATH "$ORIGIN/../bundled")

add_subdirectory(launcher)
