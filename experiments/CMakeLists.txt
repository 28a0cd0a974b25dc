# The workloads and the lab. This folder also configures alone: cmake -S experiments -B FOLDER.
cmake_minimum_required(VERSION 4.4)
project(WinnowExperiments LANGUAGES NONE)

include(${CMAKE_CURRENT_SOURCE_DIR}/../vm/jdk/find_jdk.cmake)

add_subdirectory(workloads)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)
file(STRINGS pyproject.toml lab_dependencies REGEX "^dependencies = ")

# write_lab_command(FILE LAB_PARENT): the folder that holds winnow_lab, which may be relative to the prefix.
function(write_lab_command file lab_parent)
  configure_file(winnow-lab.in ${file} @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                 GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()
write_lab_command(${CMAKE_BINARY_DIR}/bin/winnow-lab ${CMAKE_CURRENT_SOURCE_DIR})
write_lab_command(installed/winnow-lab share/winnow)
