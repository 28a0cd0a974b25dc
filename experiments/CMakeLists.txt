# The workloads and the lab. This folder also configures alone: cmake -S experiments -B FOLDER.
cmake_minimum_required(VERSION 3.25)
project(WinnowExperiments LANGUAGES NONE)

file(GLOB installed_jdks /usr/lib/jvm/java-17-openjdk-*)
find_path(WINNOW_JDK bin/javac PATHS ${installed_jdks} NO_DEFAULT_PATH REQUIRED DOC "The home of OpenJDK 17")

add_subdirectory(workloads)

configure_file(winnow-lab.in ${CMAKE_BINARY_DIR}/bin/winnow-lab @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
