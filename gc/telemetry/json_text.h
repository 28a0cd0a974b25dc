// Pieces of JSON, for records that are too many to build a document tree of.
#pragma once

#include <string>
#include <string_view>

#include "support/clock.h"

namespace winnow::gc {

// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);
// Exact, to the nanosecond.
std::string json_microseconds(Nanoseconds time);
std::string json_milliseconds(Nanoseconds time);

}  // namespace winnow::gc
