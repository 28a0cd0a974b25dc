#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <numeric>
#include <utility>

namespace winnow {
namespace {

char lower(char letter) { return static_cast<char>(std::tolower(static_cast<unsigned char>(letter))); }

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); i++) {
      const size_t replaced = diagonal + (lower(letter) == lower(to[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
  const auto best = std::ranges::min_element(candidates, {}, [&](auto other) { return edit_distance(word, other); });
  return best == candidates.end() ? std::string_view() : *best;
}

std::optional<size_t> parse_size(std::string_view text) {
  if (text.empty()) return std::nullopt;
  size_t shift = 0;
  if (const size_t suffix = std::string_view("kmgt").find(lower(text.back())); suffix != std::string_view::npos) {
    shift = 10 * (suffix + 1);
    text.remove_suffix(1);
  }
  const auto count = parse_number<size_t>(text);
  if (!count || *count > SIZE_MAX >> shift) return std::nullopt;
  return *count << shift;
}

}  // namespace winnow
