// How JAVA_TOOL_OPTIONS and _JAVA_OPTIONS are read, by the VM and by the launcher.
#pragma once

#include <cctype>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace winnow::vm {

// Splits at white space outside single or double quotes. Nothing if a quote is left open.
inline std::optional<std::vector<std::string>> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char letter : text) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

}  // namespace winnow::vm
