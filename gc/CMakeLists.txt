find_package(TBB REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(ZLIB REQUIRED)
winnow_find_library(pfm perfmon/pfmlib.h)
winnow_find_library(numa numa.h)

winnow_layer(gc winnow_threads TBB::tbb nlohmann_json::nlohmann_json ZLIB::ZLIB system::pfm system::numa)

include(plugin/sdk.cmake)
target_sources(winnow_gc_archive PRIVATE ${stamp})
target_link_libraries(winnow_gc_archive PUBLIC ${CMAKE_DL_LIBS})

# ThreadSanitizer cannot see TBB's own synchronisation; worker_pool.cpp states the ordering for it.
set_source_files_properties(kit/task_arena.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(winnow_gc_archive PRIVATE -mpopcnt -mprfchw)
endif()
