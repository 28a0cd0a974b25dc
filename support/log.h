// -Xlog output, in the shape of HotSpot's unified log: "[0.412s][info][gc] message".
#pragma once

#include <string>
#include <string_view>

namespace winnow {

// A static object that registers itself. `tags` is as it is printed: "gc", or "gc,phases".
class LogChannel {
 public:
  explicit LogChannel(std::string_view tags);

  std::string_view tags() const { return tags_; }
  bool enabled() const { return outputs_ != 0; }
  // Writes one line, from any thread, if the channel is enabled.
  void write(std::string_view message) const;

 private:
  friend std::string configure_log(std::string_view setting);
  std::string_view tags_;
  unsigned outputs_ = 0;
};

// Applies what follows "-Xlog:", such as "gc" or "gc*:file=gc.log". Returns an empty string or an error message.
std::string configure_log(std::string_view setting);

// `tags` is as a channel has them.
bool is_log_enabled(std::string_view tags);

}  // namespace winnow
