// Runs a process's threads one at a time, in an order that a seed decides.
//
// The threads are real, so thread-local variables and debuggers work, but all but one wait on a semaphore. The
// running one may hand over at each atomic access and futex call. The scheduler takes the place of the C library's
// thread creation, joining, mutex and clocks, and time advances only with the count of accesses. So nothing outside
// the process can change a run.
//
// Memory is sequentially consistent here, and plain accesses never interleave. ThreadSanitizer checks those.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace winnow::model {

// Of a sequence of values.
class Digest {
 public:
  void add(std::string_view bytes);
  template <class T>
    requires std::is_integral_v<T>
  void add(T number) {
    add({reinterpret_cast<const char*>(&number), sizeof number});
  }
  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

struct Schedule {
  uint64_t steps = 0;  // schedule points passed
  uint64_t switches = 0;
  Digest digest;  // of the step of each switch, and the thread that it went to
};

// Takes over the calling thread, which is the only one, and all that start later. It keeps `record` up to date.
void start_scheduler(uint64_t seed, Schedule& record);

}  // namespace winnow::model
