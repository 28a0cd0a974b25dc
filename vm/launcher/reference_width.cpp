#include "vm/launcher/reference_width.h"

#include <algorithm>
#include <cstdlib>

#include "memory/heap_limit.h"
#include "support/text.h"
#include "vm/jdk/option_words.h"

namespace winnow::launcher {
namespace {

// The last setting of each wins.
struct Request {
  void read(std::string_view option) {
    const auto read_size = [&](std::string_view prefix, size_t& size) {
      if (option.starts_with(prefix)) size = parse_size(option.substr(prefix.size())).value_or(0);
    };
    read_size("-Xmx", max_heap);
    read_size("-XX:MaxHeapSize=", max_heap);
    read_size("-Xms", initial_heap);
    read_size("-XX:InitialHeapSize=", initial_heap);
    if (option == "-XX:+UseCompressedOops") is_compressed = true;
    if (option == "-XX:-UseCompressedOops") is_compressed = false;
  }

  void read_variable(const char* name) {
    const char* text = secure_getenv(name);
    if (const auto words = vm::split_words(text != nullptr ? text : "")) {
      for (const std::string& word : *words) read(word);
    }
  }

  size_t max_heap = 0;
  size_t initial_heap = 0;
  bool is_compressed = true;
};

}  // namespace

bool needs_wide_references(std::span<const std::string_view> options) {
  Request request;
  request.read_variable("JAVA_TOOL_OPTIONS");
  for (const std::string_view option : options) request.read(option);
  request.read_variable("_JAVA_OPTIONS");
  return !request.is_compressed || std::max(request.max_heap, request.initial_heap) > kLargestNarrowHeap;
}

}  // namespace winnow::launcher
