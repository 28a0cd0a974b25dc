// Small helpers for parsing what users type.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <vector>

namespace winnow {

// Keeps empty parts, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);

// The candidate with the least edit distance to `word`, ignoring case; empty if there is no candidate.
std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates);

// Nothing unless the whole text is a number that fits in T.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

// Bytes, with an optional suffix k, m, g or t in either case.
std::optional<size_t> parse_size(std::string_view text);

}  // namespace winnow
