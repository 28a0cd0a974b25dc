# Lays out what a plug-in is built against: include/winnow and lib/cmake/Winnow, alike in the build tree and in an
# installation. Sets `stamp` to the source file that names this interface.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/support/*.h
     ${PROJECT_SOURCE_DIR}/memory/*.h ${PROJECT_SOURCE_DIR}/threads/*.h ${PROJECT_SOURCE_DIR}/gc/*.h)
list(FILTER headers EXCLUDE REGEX "^gc/collectors/")
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE header_paths)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/Winnow)
set(stamp ${package}/stamp.cpp)
add_custom_command(
  OUTPUT ${stamp}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${headers}" -DSTAMP=${stamp}
          -DINCLUDE=${PROJECT_BINARY_DIR}/include/winnow -DVERSION=${PROJECT_VERSION} 
          -P ${CMAKE_CURRENT_LIST_DIR}/copy_headers.cmake
  DEPENDS ${header_paths} ${CMAKE_CURRENT_LIST_DIR}/copy_headers.cmake VERBATIM)

# The VM's functions take fmt's types, so a plug-in needs the same version, whatever its machine has.
get_target_property(fmt_folders fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
list(GET fmt_folders 0 fmt_folder)
file(COPY ${fmt_folder}/fmt DESTINATION ${PROJECT_BINARY_DIR}/include/winnow/third_party)

# A plug-in is compiled as the VM is.
get_directory_property(compile_options COMPILE_OPTIONS)
get_directory_property(link_options LINK_OPTIONS)
list(FILTER link_options INCLUDE REGEX -fsanitize)
configure_file(${CMAKE_CURRENT_LIST_DIR}/WinnowConfig.cmake.in ${package}/WinnowConfig.cmake @ONLY)
foreach(file plugin.map require_compiler.cmake no_destructors.cpp.in)
  string(REGEX REPLACE "\\.in$" "" copy ${file})
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${file} ${package}/${copy} COPYONLY)
endforeach()
