# The workloads and the lab. This folder also configures alone: cmake -S experiments -B FOLDER.
cmake_minimum_required(VERSION 3.25)
project(WinnowExperiments LANGUAGES NONE)

include(${CMAKE_CURRENT_SOURCE_DIR}/../vm/jdk/find_jdk.cmake)

add_subdirectory(workloads)

set(lab_parent ${CMAKE_CURRENT_SOURCE_DIR})
configure_file(winnow-lab.in ${CMAKE_BINARY_DIR}/bin/winnow-lab @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(lab_parent share/winnow)
configure_file(winnow-lab.in installed/winnow-lab @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/installed/winnow-lab DESTINATION bin)
install(DIRECTORY winnow_lab studies DESTINATION ${lab_parent} PATTERN __pycache__ EXCLUDE)
install(FILES ${CMAKE_BINARY_DIR}/share/winnow/workloads.jar DESTINATION share/winnow)
