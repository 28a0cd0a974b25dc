# One GoogleTest program per layer, such as gc_tests, from every source file below the folder of that name.
# The target unit_tests builds them all; the default target builds none.
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_custom_target(unit_tests)

function(winnow_unit_test name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main rapidcheck)
  add_dependencies(unit_tests ${name})
  # In two halves, which ctest runs at once.
  foreach(shard 0 1)
    add_test(NAME ${name}_${shard} COMMAND ${name})
    set_tests_properties(${name}_${shard} PROPERTIES TIMEOUT 900 ENVIRONMENT
                         "RC_PARAMS=seed=1;GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

foreach(layer support memory threads gc vm)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources AND TARGET winnow_${layer})
    winnow_unit_test(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE winnow_${layer})
  endif()
endforeach()
# It loads plug-ins, and is installed beside the JDK folder for winnow-lab check-collector.
set_target_properties(gc_tests PROPERTIES ENABLE_EXPORTS ON INSTALL_RPATH "$ORIGIN/jdk/lib/bundled;${compiler_runtime}")
