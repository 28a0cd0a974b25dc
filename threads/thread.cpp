#include "threads/thread.h"

#include "support/check.h"
#include "threads/lock_stack.h"
#include "threads/thread_list.h"
#include "threads/thread_record.h"

namespace winnow {

ThreadList& thread_list() {
  static auto* list = new ThreadList;  // daemon threads outlive static destructors
  return *list;
}

Thread::Thread() : record_(&ThreadRecord::acquire()) {
  begin_locking(*this);
  // From here on, the revocation of an inherited bias looks at this thread.
  const Locked guard(record_->mutex);
  record_->thread = this;
}

Thread::~Thread() {
  WINNOW_CHECK(current_ != this);
  {
    const Locked guard(record_->mutex);
    record_->thread = nullptr;
    end_locking(*this);
  }
  record_->release();
}

void Thread::attach() {
  WINNOW_CHECK(current_ == nullptr);
  ThreadList& list = thread_list();
  const Locked no_pause(list.world_mutex);
  {
    const Locked guard(list.mutex);
    record_->list_index = list.threads.size();
    list.threads.push_back(this);
  }
  current_ = this;
  become_running();
}

void Thread::detach() {
  WINNOW_CHECK(current_ == this);
  unlock_all(*this);
  become_safe();
  current_ = nullptr;
  ThreadList& list = thread_list();
  const Locked no_pause(list.world_mutex);
  const Locked guard(list.mutex);
  Thread* last = list.threads.back();
  last->record_->list_index = record_->list_index;
  list.threads[record_->list_index] = last;
  list.threads.pop_back();
}

}  // namespace winnow
