// -XX options. Each is a static object in the file that obeys it, and registers itself:
//
//   Option<bool> verify_heap{"VerifyHeap", false, "Check the heap before and after each collection"};
//   if (*verify_heap) ...
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace winnow {

// Option<size_t> is a size in bytes, and takes the suffixes k, m, g and t. Option<int64_t> is a plain number.
using OptionValue = std::variant<bool, int64_t, size_t, double, std::string>;

class OptionBase {
 public:
  OptionBase(std::string_view name, OptionValue default_value, std::string_view help);
  OptionBase(const OptionBase&) = delete;
  OptionBase& operator=(const OptionBase&) = delete;

  std::string_view name() const { return name_; }
  std::string_view help() const { return help_; }
  const OptionValue& value() const { return value_; }
  std::string text() const;
  // Whether the user gave it.
  bool is_given() const { return given_; }
  // Ends the run with status 1, naming this option, its value and `reason`.
  [[noreturn]] void reject(std::string_view reason) const;

 protected:
  friend std::string set_option(std::string_view setting);
  std::string_view name_;
  std::string_view help_;
  OptionValue value_;
  bool given_ = false;
};

template <class T>
class Option : public OptionBase {
 public:
  Option(std::string_view name, T default_value, std::string_view help)
      : OptionBase(name, OptionValue(std::in_place_type<T>, std::move(default_value)), help) {}

  const T& operator*() const { return *std::get_if<T>(&value_); }
  // Records the effective value, where it is worked out from the machine or from other options.
  void set(T value) { value_.template emplace<T>(std::move(value)); }
};

// Applies what follows "-XX:", such as "+VerifyHeap" or "GCStress=1m". Returns an empty string, or a message that
// names the mistake and the nearest valid option.
std::string set_option(std::string_view setting);

OptionBase* find_option(std::string_view name);
std::vector<OptionBase*> all_options();  // sorted by name

}  // namespace winnow
