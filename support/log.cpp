// A setting is SELECTORS[:OUTPUT[:DECORATORS]]. Every message has the level "info".
#include "support/log.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <limits>
#include <vector>

#include "support/clock.h"
#include "support/text.h"

namespace winnow {
namespace {

using Words = std::vector<std::string_view>;

struct Output {
  std::string name;
  std::FILE* file = nullptr;
  bool uptime = true;
  bool level = true;
  bool tags = true;
};

struct Registry {
  std::vector<LogChannel*> channels;
  std::vector<Output> outputs;  // bit i of a channel's mask stands for output i
};

Registry& registry() {
  static auto* instance = new Registry;
  return *instance;
}

// `pattern` is "all", or tags joined by '+', with a final '*' to admit further tags.
bool matches(std::string_view pattern, std::string_view channel_tags) {
  if (pattern == "all" || pattern == "*" || pattern.empty()) return true;
  const bool open_ended = pattern.ends_with('*');
  if (open_ended) pattern.remove_suffix(1);
  const Words wanted = split(pattern, '+');
  const Words present = split(channel_tags, ',');
  return (open_ended || wanted.size() == present.size()) &&
         std::ranges::all_of(wanted, [&](std::string_view tag) { return std::ranges::contains(present, tag); });
}

// Splits at the colons that are not inside double quotes, and drops the quotes.
std::vector<std::string> split_fields(std::string_view setting) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (const char letter : setting) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == ':' && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += letter;
    }
  }
  return fields;
}

// Finds or opens the output. Returns an empty string or an error message.
std::string open_output(std::string name, size_t& index) {
  if (name.empty()) name = "stdout";
  std::FILE* file = nullptr;
  if (name == "stdout") {
    file = stdout;
  } else if (name == "stderr") {
    file = stderr;
  } else if (!name.starts_with("file=")) {
    name.insert(0, "file=");
  }

  std::vector<Output>& outputs = registry().outputs;
  index = std::ranges::find(outputs, name, &Output::name) - outputs.begin();
  if (index < outputs.size()) return {};
  if (index == std::numeric_limits<unsigned>::digits) return "too many outputs";
  if (file == nullptr) {
    const std::string path = name.substr(name.find('=') + 1);
    file = std::fopen(path.c_str(), "we");
    if (file == nullptr) return fmt::format("cannot open '{}': {}", path, std::strerror(errno));
  }
  outputs.reserve(std::numeric_limits<unsigned>::digits);  // other threads may be writing to earlier ones
  outputs.push_back({.name = name, .file = file});
  return {};
}

std::string set_decorators(Output& output, std::string_view list) {
  const Words decorators = split(list, ',');
  for (const std::string_view decorator : decorators) {
    if (!std::ranges::contains(Words{"none", "uptime", "u", "level", "l", "tags", "tg"}, decorator)) {
      return fmt::format("unknown decorator '{}'; choose from uptime, level, tags and none", decorator);
    }
  }
  output.uptime = std::ranges::contains(decorators, "uptime") || std::ranges::contains(decorators, "u");
  output.level = std::ranges::contains(decorators, "level") || std::ranges::contains(decorators, "l");
  output.tags = std::ranges::contains(decorators, "tags") || std::ranges::contains(decorators, "tg");
  return {};
}

}  // namespace

LogChannel::LogChannel(std::string_view tags) : tags_(tags) { registry().channels.push_back(this); }

void LogChannel::write(std::string_view message) const {
  if (!enabled()) return;
  const std::vector<Output>& outputs = registry().outputs;
  for (size_t i = 0; i < outputs.size(); i++) {
    if ((outputs_ >> i & 1) == 0) continue;
    const Output& output = outputs[i];
    std::string line;
    if (output.uptime) line += fmt::format("[{:.3f}s]", static_cast<double>(uptime()) / 1e9);
    if (output.level) line += "[info]";
    if (output.tags) line += fmt::format("[{}]", tags_);
    if (!line.empty()) line += ' ';
    line += message;
    line += '\n';
    std::fwrite(line.data(), 1, line.size(), output.file);
    std::fflush(output.file);
  }
}

bool is_log_enabled(std::string_view tags) {
  return std::ranges::any_of(registry().channels,
                             [&](LogChannel* each) { return each->tags() == tags && each->enabled(); });
}

std::string configure_log(std::string_view setting) {
  const std::vector<LogChannel*>& channels = registry().channels;
  if (setting == "disable") {
    for (LogChannel* channel : channels) channel->outputs_ = 0;
    return {};
  }
  const auto invalid = [&](std::string_view why) { return fmt::format("Invalid option -Xlog:{}: {}", setting, why); };

  std::vector<std::string> fields = split_fields(setting);
  fields.resize(std::max<size_t>(fields.size(), 4));
  if (fields.size() > 4 || !fields[3].empty()) return invalid("output options are not supported");

  size_t index = 0;
  std::string error = open_output(fields[1], index);
  if (error.empty() && !fields[2].empty()) error = set_decorators(registry().outputs[index], fields[2]);
  if (!error.empty()) return invalid(error);

  for (const std::string_view selector : split(fields[0], ',')) {
    const Words parts = split(selector, '=');
    const std::string_view level = parts.size() > 1 ? selector.substr(parts[0].size() + 1) : "info";
    const bool on = std::ranges::contains(Words{"trace", "debug", "info"}, level);
    if (!on && !std::ranges::contains(Words{"warning", "error", "off"}, level))
      return invalid(fmt::format("unknown level '{}'", level));

    Words known;
    bool matched = false;
    for (LogChannel* channel : channels) {
      known.push_back(channel->tags_);
      if (!matches(parts[0], channel->tags_)) continue;
      matched = true;
      channel->outputs_ = on ? channel->outputs_ | 1U << index : channel->outputs_ & ~(1U << index);
    }
    if (!matched) {
      std::string suggestion(nearest(parts[0], known));
      std::ranges::replace(suggestion, ',', '+');
      return invalid(fmt::format("no log has the tags '{}'. Did you mean '{}'?", parts[0], suggestion));
    }
  }
  return {};
}

}  // namespace winnow
