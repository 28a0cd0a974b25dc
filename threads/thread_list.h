// The attached threads.
#pragma once

#include <vector>

#include "threads/mutex.h"

namespace winnow {

// Changing the list takes both mutexes, and reading it takes either.
struct ThreadList {
  FairMutex world_mutex;  // held throughout a pause, or a handshake with all threads
  Mutex mutex;
  std::vector<Thread*> threads;
};

ThreadList& thread_list();

}  // namespace winnow
