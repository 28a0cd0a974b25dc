# Lays out what a plug-in is built against: include/winnow and lib/cmake/Winnow, alike in the build tree and in an
# installation. Sets `stamp` to the source file that names this interface.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/support/*.h
     ${PROJECT_SOURCE_DIR}/memory/*.h ${PROJECT_SOURCE_DIR}/threads/*.h ${PROJECT_SOURCE_DIR}/gc/*.h)
list(FILTER headers EXCLUDE REGEX "^gc/collectors/")
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE header_paths)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/Winnow)
set(stamp ${package}/stamp.cpp)
if(WINNOW_WIDE_REFS)
  set(reference_bits 64)
else()
  set(reference_bits 32)
endif()
add_custom_command(
  OUTPUT ${stamp}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${headers}" -DSTAMP=${stamp}
          -DINCLUDE=${PROJECT_BINARY_DIR}/include/winnow -DVERSION=${PROJECT_VERSION} -DBITS=${reference_bits}
          -P ${CMAKE_CURRENT_LIST_DIR}/copy_headers.cmake
  DEPENDS ${header_paths} ${CMAKE_CURRENT_LIST_DIR}/copy_headers.cmake VERBATIM)

# A plug-in is compiled as the VM is, but a warning does not stop its author.
get_directory_property(compile_options COMPILE_OPTIONS)
list(REMOVE_ITEM compile_options -Werror)
get_directory_property(definitions COMPILE_DEFINITIONS)
get_directory_property(link_options LINK_OPTIONS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/WinnowConfig.cmake.in ${package}/WinnowConfig.cmake @ONLY)
foreach(file plugin.map no_destructors.cpp.in)
  string(REGEX REPLACE "\\.in$" "" copy ${file})
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${file} ${package}/${copy} COPYONLY)
endforeach()

install(DIRECTORY ${PROJECT_BINARY_DIR}/include/winnow DESTINATION include)
install(DIRECTORY ${package} DESTINATION lib/cmake)
