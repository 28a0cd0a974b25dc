#include "support/options.h"

#include <algorithm>
#include <cmath>

#include "support/check.h"
#include "support/text.h"

namespace winnow {
namespace {

std::vector<OptionBase*>& registry() {
  static auto* options = new std::vector<OptionBase*>;
  return *options;
}

template <class T>
bool assign(T& value, std::optional<T> parsed) {
  if (parsed) value = *parsed;
  return parsed.has_value();
}

// Each of these stores the value and returns null, or else says what it expected.
const char* parse_into(bool& /*value*/, std::string_view /*text*/) { return "no value"; }
const char* parse_into(int64_t& value, std::string_view text) {
  return assign(value, parse_number<int64_t>(text)) ? nullptr : "a whole number";
}
const char* parse_into(size_t& value, std::string_view text) {
  return assign(value, parse_size(text)) ? nullptr : "a size such as 4096, 256k, 64m or 2g";
}
const char* parse_into(double& value, std::string_view text) {
  const auto number = parse_number<double>(text);
  return number && std::isfinite(*number) && assign(value, number) ? nullptr : "a number";
}
const char* parse_into(std::string& value, std::string_view text) {
  value = text;
  return nullptr;
}

std::string describe_unknown(std::string_view name) {
  std::vector<std::string_view> names;
  for (const OptionBase* option : all_options()) names.push_back(option->name());
  return fmt::format("Unrecognized VM option '{}'. Did you mean '{}'?", name, nearest(name, names));
}

}  // namespace

OptionBase::OptionBase(std::string_view name, OptionValue default_value, std::string_view help)
    : name_(name), help_(help), value_(std::move(default_value)) {
  if (find_option(name) != nullptr) exit_with_error(fmt::format("The option -XX:{} is defined twice", name));
  registry().push_back(this);
}

std::string OptionBase::text() const {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, value_);
}

void OptionBase::reject(std::string_view reason) const {
  const bool* flag = std::get_if<bool>(&value_);
  const std::string setting =
      flag != nullptr ? fmt::format("{}{}", *flag ? '+' : '-', name_) : fmt::format("{}={}", name_, text());
  exit_with_error(fmt::format("Invalid VM option -XX:{}: {}", setting, reason));
}

std::string set_option(std::string_view setting) {
  const bool has_sign = setting.starts_with('+') || setting.starts_with('-');
  const std::string_view body = setting.substr(has_sign ? 1 : 0);
  const size_t equals = body.find('=');
  const bool has_value = equals != std::string_view::npos;
  const std::string_view name = body.substr(0, equals);

  OptionBase* option = find_option(name);
  if (option == nullptr) return describe_unknown(name);

  if (bool* flag = std::get_if<bool>(&option->value_)) {
    if (!has_sign || has_value) {
      return fmt::format("Improperly specified VM option '{0}': write -XX:+{1} or -XX:-{1}", setting, name);
    }
    *flag = setting.front() == '+';
  } else {
    if (has_sign || !has_value) {
      return fmt::format("Improperly specified VM option '{}': write -XX:{}=VALUE", setting, name);
    }
    const auto parse = [&](auto& value) { return parse_into(value, body.substr(equals + 1)); };
    if (const char* expected = std::visit(parse, option->value_)) {
      return fmt::format("Improperly specified VM option '{}': expected {}", setting, expected);
    }
  }
  option->given_ = true;
  return {};
}

OptionBase* find_option(std::string_view name) {
  const auto found = std::ranges::find(registry(), name, &OptionBase::name);
  return found == registry().end() ? nullptr : *found;
}

std::vector<OptionBase*> all_options() {
  std::vector<OptionBase*> options = registry();
  std::ranges::sort(options, {}, &OptionBase::name);
  return options;
}

}  // namespace winnow
