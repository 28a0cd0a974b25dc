option(WINNOW_FUZZ "Link the fuzz target with libFuzzer, which needs clang" OFF)

include(${PROJECT_SOURCE_DIR}/vm/jdk/find_jdk.cmake)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/vm/classfile/*.cpp)

# Without libFuzzer there is nothing to link, but the target still gives clang-tidy its flags.
if(WINNOW_FUZZ)
  file(GLOB_RECURSE seed_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/experiments/workloads/src/winnow/workloads/mutator/*.java
       ${PROJECT_SOURCE_DIR}/experiments/workloads/src/winnow/workloads/gc/*.java)
  add_custom_command(OUTPUT seeds DEPENDS ${seed_sources}
                     COMMAND ${WINNOW_JDK}/bin/javac -g -d seeds -sourcepath ${PROJECT_SOURCE_DIR}/experiments/workloads/src
                             ${seed_sources})
  add_executable(class_file_fuzzer EXCLUDE_FROM_ALL class_file_fuzzer.cpp ${sources} seeds)
  target_compile_options(class_file_fuzzer PRIVATE -fsanitize=fuzzer)
  target_compile_definitions(class_file_fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(class_file_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(class_file_fuzzer OBJECT EXCLUDE_FROM_ALL class_file_fuzzer.cpp)
endif()
target_include_directories(class_file_fuzzer SYSTEM PRIVATE ${WINNOW_JDK}/include)
target_link_libraries(class_file_fuzzer PRIVATE fmt::fmt)
