# Two test schedulers, which run the real sources compiled again with schedule points.
set(root ${PROJECT_SOURCE_DIR})

function(scheduled_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_compile_definitions(${name} PUBLIC WINNOW_TEST_SCHEDULER)
  target_link_libraries(${name} PUBLIC fmt::fmt)
  # clang-tidy sees these sources once, in their own layer.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS ${root}/threads/*.cpp)
scheduled_objects(scheduled_threads ${sources})

# The seeded one (replay/scheduler.h). Only the code that collectors race in is compiled again.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/gc/api/*.cpp ${root}/gc/kit/*.cpp ${root}/gc/collectors/*.cpp)
list(FILTER sources EXCLUDE REGEX "/task_arena.cpp$")
scheduled_objects(scheduled_gc ${sources} ${root}/tests/unit/gc/mock_host.cpp ${root}/tests/unit/gc/random_mutator.cpp)
find_package(GTest REQUIRED)
target_link_libraries(scheduled_gc PRIVATE GTest::gtest)
target_compile_options(scheduled_gc PRIVATE -O1)

find_package(ZLIB REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS replay/*.cpp)
add_executable(gc_replay ${sources} simulated_futex.cpp $<TARGET_OBJECTS:winnow_memory_archive>
               "$<FILTER:$<TARGET_OBJECTS:winnow_support_archive>,EXCLUDE,/futex.cpp.o$>"
               "$<FILTER:$<TARGET_OBJECTS:winnow_gc_archive>,EXCLUDE,winnow_gc_archive.dir/.?/?(api|kit|collectors)/>")
target_link_libraries(gc_replay PRIVATE scheduled_gc scheduled_threads ZLIB::ZLIB system::pfm system::numa)
# Like gc_tests, it loads plug-ins and is installed beside the JDK folder.
set_target_properties(gc_replay PROPERTIES ENABLE_EXPORTS ON INSTALL_RPATH "$ORIGIN/jdk/lib/bundled;${compiler_runtime}")
add_test(NAME gc_replay COMMAND gc_replay 1 4)
add_test(NAME gc_replay_long COMMAND gc_replay 5 100 CONFIGURATIONS Full)

# The exhaustive one (explorer.h).
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(name memory/fast_path_recorder memory/low_space support/check support/counter support/options support/text)
  list(APPEND sources ${root}/${name}.cpp)
endforeach()
winnow_find_library(xxhash xxhash.h)
add_library(model_library STATIC ${sources})
target_link_libraries(model_library PUBLIC scheduled_threads system::xxhash)
# Lazy binding would write to the globals, which are part of the state.
target_link_options(model_library PUBLIC -Wl,-z,now)

# The linker takes `source` in place of its namesake in the library.
function(model_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE model_library)
endfunction()

# model_test(SIZE SCENARIO MODE COUNTER...): the long ones run under `ctest -C Full`.
function(model_test size scenario mode)
  if(size STREQUAL long)
    set(only_when CONFIGURATIONS Full)
  endif()
  add_test(NAME model_${scenario}_${mode} COMMAND model_check ${scenario} ${mode} ${ARGN} ${only_when})
endfunction()

# Builds the checker with one edit to a file of threads/, and expects the scenario to report the violation.
function(planted_bug name file right wrong scenario mode violation)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/threads/${file})
  file(READ ${root}/threads/${file} text)
  string(REPLACE "${right}" "${wrong}" text "${text}")
  file(GENERATE OUTPUT ${name}.cpp CONTENT "${text}")
  model_program(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_test(NAME model_catches_${name} COMMAND ${name} ${scenario} ${mode})
  set_tests_properties(model_catches_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${violation} after the schedule")
endfunction()

model_program(model_check ${root}/threads/bias.cpp)

model_test(quick contend biased locks.revocations locks.inflations locks.blocked_entries)
model_test(long contend thin locks.inflations locks.blocked_entries)
model_test(quick contend fat locks.blocked_entries)
model_test(quick hash biased locks.revocations locks.inflations)
model_test(long hash_held thin locks.inflations)
model_test(long hash_twice biased locks.revocations locks.inflations)
model_test(quick move biased locks.revocations locks.deflations)
model_test(quick move thin locks.deflations)
model_test(quick holder_moves thin locks.inflations)
model_test(quick bulk biased locks.bulk_rebiases locks.inflations)
model_test(long bulk_and_hash biased locks.bulk_rebiases locks.revocations)
model_test(quick wait biased locks.waits locks.blocked_entries)
foreach(scenario two_pauses pause_and_handshake pending_handshake two_handshakes native handshake_ring handshake_all attach)
  model_test(quick ${scenario} biased)
endforeach()

planted_bug(revocation_without_handshake bias.cpp
            "if (number == thread.record().number || is_stale(object, word)) return make_thin(&thread,"
            "if (thread.is_running()) return make_thin(ThreadRecord::with_number(number).thread,"
            hash biased "(two threads hold the lock|deadlock)")
planted_bug(inflation_without_handshake monitor_table.cpp
            "handshake_with(lock_word::thread_number(word),"
            "[](uint32_t, auto operation) { operation(nullptr); }(0,"
            move thin "(two threads hold the lock|deadlock)")
planted_bug(poll_armed_too_early suspension.cpp
            "if ((thread.state_.fetch_or(request, kAcqRel) & Thread::kRunning) == 0) return false;
  thread.poll_word.exchange(Thread::kPollRequested, kAcqRel);
  return true;"
            "thread.poll_word.exchange(Thread::kPollRequested, kAcqRel);
  return (thread.state_.fetch_or(request, kAcqRel) & Thread::kRunning) != 0;"
            pause_and_handshake biased deadlock)
