# The workloads and the lab. This folder also configures alone: cmake -S experiments -B FOLDER.
cmake_minimum_required(VERSION 3.25)
project(WinnowExperiments LANGUAGES NONE)

include(${CMAKE_CURRENT_SOURCE_DIR}/../vm/jdk/find_jdk.cmake)

add_subdirectory(workloads)

configure_file(winnow-lab.in ${CMAKE_BINARY_DIR}/bin/winnow-lab @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
