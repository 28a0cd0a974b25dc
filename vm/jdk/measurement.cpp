// A program marks its measured period by calling two empty methods of a class of its own, which the VM replaces. On
// any other JVM they stay empty.
#include "gc/api/measurement.h"

#include "vm/jdk/builtins.h"

namespace winnow::vm {
namespace {

void begin(JavaThread& /*thread*/) { gc::begin_measurement(); }
void end(JavaThread& /*thread*/) { gc::end_measurement(); }

const BuiltinTable table{kMeasurementClass, {{"begin", "()V", builtin<begin>}, {"end", "()V", builtin<end>}}};

}  // namespace
}  // namespace winnow::vm
