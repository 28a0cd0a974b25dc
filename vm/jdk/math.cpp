// Math's transcendental functions. Java allows them an error of one unit in the last place. The C library's are
// faster than the StrictMath that they would fall back on, and agree with HotSpot's far more often.
#include <cmath>
#include <limits>

#include "vm/jdk/builtins.h"
#include "vm/jdk/jdk_library.h"

namespace winnow::vm {
namespace {

template <double (*kFunction)(double)>
double from_libc(JavaThread& /*thread*/, double x) {
  return kFunction(x);
}

// In C, one to any power is one.
double power(JavaThread& /*thread*/, double base, double exponent) {
  return std::fabs(base) == 1 && !std::isfinite(exponent) ? std::numeric_limits<double>::quiet_NaN()
                                                          : std::pow(base, exponent);
}

const BuiltinTable math_table{"java/lang/Math",
                              {{"sin", "(D)D", builtin<from_libc<std::sin>>, kLeaf},
                               {"cos", "(D)D", builtin<from_libc<std::cos>>, kLeaf},
                               {"tan", "(D)D", builtin<from_libc<std::tan>>, kLeaf},
                               {"exp", "(D)D", builtin<from_libc<std::exp>>, kLeaf},
                               {"log", "(D)D", builtin<from_libc<std::log>>, kLeaf},
                               {"pow", "(DD)D", builtin<power>, kLeaf}}};

// StrictMath's natives use neither their JNIEnv nor their class, so they need none of JNI's ceremony. One that takes a
// single argument never looks at the second.
#define STRICT_FUNCTION(name, descriptor)                                                                \
  {#name, descriptor,                                                                                    \
   [](JavaThread&, Value* arguments) {                                                                   \
     static auto* const function =                                                                       \
         jdk_function<double(void*, void*, double, double)>("java", "Java_java_lang_StrictMath_" #name); \
     return Value::of(function(nullptr, nullptr, arguments[0].as<double>(), arguments[1].as<double>())); \
   },                                                                                                    \
   kLeaf}

const BuiltinTable strict_math_table{"java/lang/StrictMath",
                                     {{"sqrt", "(D)D", builtin<from_libc<std::sqrt>>, kLeaf},
                                      STRICT_FUNCTION(sin, "(D)D"),
                                      STRICT_FUNCTION(cos, "(D)D"),
                                      STRICT_FUNCTION(tan, "(D)D"),
                                      STRICT_FUNCTION(asin, "(D)D"),
                                      STRICT_FUNCTION(acos, "(D)D"),
                                      STRICT_FUNCTION(atan, "(D)D"),
                                      STRICT_FUNCTION(log, "(D)D"),
                                      STRICT_FUNCTION(log10, "(D)D"),
                                      STRICT_FUNCTION(sinh, "(D)D"),
                                      STRICT_FUNCTION(cosh, "(D)D"),
                                      STRICT_FUNCTION(tanh, "(D)D"),
                                      STRICT_FUNCTION(expm1, "(D)D"),
                                      STRICT_FUNCTION(log1p, "(D)D"),
                                      STRICT_FUNCTION(atan2, "(DD)D"),
                                      STRICT_FUNCTION(IEEEremainder, "(DD)D")}};

}  // namespace
}  // namespace winnow::vm
