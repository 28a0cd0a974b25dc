// jdk.internal.perf.Perf. The class library's counters work, in memory that no other process can see.

#include <algorithm>

#include "support/clock.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/builtins.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

// This constructor, unlike allocateDirect, works before the module system is up.
BootMethod wrap_memory{"java/nio/DirectByteBuffer", "<init>", "(JI)V"};

// A counter lasts as long as the process.
template <class T>
Object* new_counter(JavaThread& thread, T* memory, int32_t bytes) {
  return wrap_memory.construct(thread, reinterpret_cast<int64_t>(memory), bytes);
}

Object* create_long(JavaThread& thread, Handle /*perf*/, Handle /*name*/, int32_t /*variability*/, int32_t /*units*/,
                    int64_t value) {
  return new_counter(thread, new int64_t(value), sizeof(int64_t));
}

Object* create_byte_array(JavaThread& thread, Handle /*perf*/, Handle /*name*/, int32_t /*variability*/,
                          int32_t /*units*/, Handle value, int32_t capacity) {
  if (!value) {
    raise_null_pointer(thread);
    return nullptr;
  }
  capacity = std::max(capacity, 0);
  auto* memory = new char[capacity + size_t{1}]{};
  std::copy_n(elements_of<char>(value.get()), std::min(capacity, value->length()), memory);
  return new_counter(thread, memory, capacity);
}

Object* attach(JavaThread& thread, Handle /*perf*/, Handle /*user*/, int32_t /*process*/, int32_t /*mode*/) {
  raise(thread, "java/lang/IllegalArgumentException", "Winnow does not support attaching to a VM's counters");
  return nullptr;
}

int64_t ticks(JavaThread& /*thread*/, Handle /*perf*/) { return uptime(); }
int64_t ticks_per_second(JavaThread& /*thread*/, Handle /*perf*/) { return 1'000'000'000; }

const BuiltinTable table{
    "jdk/internal/perf/Perf",
    {{"createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;", builtin<create_long>},
     {"createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;", builtin<create_byte_array>},
     {"attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", builtin<attach>},
     {"highResCounter", "()J", builtin<ticks>},
     {"highResFrequency", "()J", builtin<ticks_per_second>}}};

}  // namespace
}  // namespace winnow::vm
