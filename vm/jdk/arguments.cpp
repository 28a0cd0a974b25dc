#include "vm/jdk/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>

#include "gc/api/plugin.h"
#include "support/bits.h"
#include "support/log.h"
#include "support/options.h"
#include "support/text.h"
#include "vm/jdk/option_words.h"

namespace winnow::vm {
namespace {

Option<bool> ignore_unrecognized{"IgnoreUnrecognizedVMOptions", false, "Skip -X and -XX options that Winnow lacks"};

Arguments parsed;

using Error = std::string;  // empty if all is well

struct Alias {
  std::string_view spelling, meaning;
};

// Options that are another name for an -XX setting.
constexpr Alias kSettings[] = {
    {"-Xint", "ExecutionMode=interpreted"},
    {"-Xmixed", "ExecutionMode=mixed"},
    {"-Xcomp", "ExecutionMode=compiled"},
    {"-Xrs", "+ReduceSignalUsage"},
    {"-Xverify:none", "-BytecodeVerificationRemote"},
    {"-Xverify:remote", "+BytecodeVerificationRemote"},
    {"-Xverify:all", "+BytecodeVerificationLocal"},
    {"-Xbatch", "-BackgroundCompilation"},
    {"--enable-preview", "+EnablePreview"},
};
constexpr Alias kLogs[] = {{"-verbose", "class+load"}, {"-verbose:class", "class+load"}, {"-verbose:gc", "gc"}};

// The class library reads module options as properties. One that ends in a dot is numbered.
constexpr Alias kModuleProperties[] = {
    {"--add-reads=", "jdk.module.addreads."},
    {"--add-exports=", "jdk.module.addexports."},
    {"--add-opens=", "jdk.module.addopens."},
    {"--add-modules=", "jdk.module.addmods."},
    {"--enable-native-access=", "jdk.module.enable.native.access."},
    {"--patch-module=", "jdk.module.patch."},
    {"--limit-modules=", "jdk.module.limitmods"},
    {"--module-path=", "jdk.module.path"},
    {"--upgrade-module-path=", "jdk.module.upgrade.path"},
};

// By prefix, with the feature that each belongs to.
constexpr Alias kRefused[] = {
    {"-agentlib:", "JVMTI agents"},
    {"-agentpath:", "JVMTI agents"},
    {"-Xrun", "JVMTI agents"},
    {"-javaagent:", "Java agents"},
    {"-XX:StartFlightRecording", "JDK Flight Recorder"},
    {"-XX:FlightRecorderOptions", "JDK Flight Recorder"},
    {"-XX:+FlightRecorder", "JDK Flight Recorder"},
    {"-XX:+StartAttachListener", "the attach mechanism"},
    {"-XX:-DisableAttachMechanism", "the attach mechanism"},
    {"-Xshare:on", "class-data sharing"},
    {"-Xshare:dump", "class-data sharing"},
    {"-XX:SharedArchiveFile", "class-data sharing"},
    {"-XX:SharedClassListFile", "class-data sharing"},
    {"-XX:ArchiveClassesAtExit", "class-data sharing"},
    {"-XX:DumpLoadedClassList", "class-data sharing"},
};

// These ask for what is so anyway.
constexpr std::string_view kAlreadyTrue[] = {"-Xshare:off",
                                             "-Xshare:auto",
                                             "-Xdebug",
                                             "-XX:+DisableAttachMechanism",
                                             "-XX:-UsePerfData",
                                             "-XX:-OmitStackTraceInFastThrow",
                                             "-XX:+UnlockDiagnosticVMOptions",
                                             "-XX:+UnlockExperimentalVMOptions"};

constexpr std::string_view kOtherSpellings[] = {"-Xms", "-Xmx", "-Xmn", "-Xss", "-Xlog", "-Xbootclasspath/a",
                                                "-ea",  "-da"};

const Alias* find_exact(std::span<const Alias> table, std::string_view option) {
  const auto found = std::ranges::find(table, option, &Alias::spelling);
  return found != table.end() ? &*found : nullptr;
}

const Alias* find_prefix(std::span<const Alias> table, std::string_view option) {
  const auto found = std::ranges::find_if(table, [&](const Alias& each) { return option.starts_with(each.spelling); });
  return found != table.end() ? &*found : nullptr;
}

// Removes the prefix if it is there.
bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Error read_variable(const char* name, std::vector<std::string>& options) {
  const char* text = secure_getenv(name);
  if (text == nullptr) return {};
  fmt::print(stderr, "Picked up {}: {}\n", name, text);
  const auto words = split_words(text);
  if (!words) return fmt::format("Unmatched quote in {}", name);
  options.append_range(*words);
  return {};
}

bool parse_assertion(std::string_view option) {
  const size_t colon = option.find(':');
  const std::string_view word = option.substr(0, colon);
  const bool enable = word.starts_with("-e");
  if (option == "-esa" || option == "-dsa" || option == "-enablesystemassertions" ||
      option == "-disablesystemassertions") {
    parsed.system_assertions = enable;
    return true;
  }
  if (word != "-ea" && word != "-da" && word != "-enableassertions" && word != "-disableassertions") return false;
  const std::string_view name = colon != std::string_view::npos ? option.substr(colon + 1) : "";
  if (name.empty()) {
    parsed.user_assertions = enable;
  } else if (name.ends_with("...")) {
    parsed.package_assertions.push_back({std::string(name.substr(0, name.size() - 3)), enable});
  } else {
    parsed.class_assertions.push_back({std::string(name), enable});
  }
  return true;
}

void add_module_property(const Alias& alias, std::string_view value) {
  std::string key(alias.meaning);
  if (key.ends_with('.')) {
    static std::map<std::string_view, int> next_number;
    key += std::to_string(next_number[alias.meaning]++);
  }
  parsed.properties[key] = value;
  if (alias.spelling == "--patch-module=") parsed.patched_modules.emplace_back(value);
}

// Nothing if it is not one of the size options.
std::optional<Error> parse_size_option(std::string_view option) {
  constexpr Alias kSizes[] = {{"-Xmx", "maximum heap size"},
                              {"-Xms", "initial heap size"},
                              {"-Xmn", "initial young generation size"},
                              {"-Xss", "thread stack size"}};
  const Alias* alias = find_prefix(kSizes, option);
  if (alias == nullptr) return std::nullopt;
  const std::optional<size_t> size = parse_size(option.substr(alias->spelling.size()));
  if (!size || (*size == 0 && alias->spelling != "-Xms")) return fmt::format("Invalid {}: {}", alias->meaning, option);
  const auto set = [](std::string_view name, size_t value) { return set_option(fmt::format("{}={}", name, value)); };
  if (alias->spelling == "-Xmx") return set("MaxHeapSize", *size);
  if (alias->spelling == "-Xms") return set("InitialHeapSize", *size);
  if (alias->spelling == "-Xss") return set("ThreadStackSize", *size / kKiB);
  return set("NewSize", *size) + set("MaxNewSize", *size);
}

Error parse_setting(std::string_view setting, bool is_lenient) {
  const std::string_view body = setting.substr(setting.starts_with('+') || setting.starts_with('-') ? 1 : 0);
  const std::string_view name = body.substr(0, body.find('='));
  if (find_option(name) != nullptr) return set_option(setting);
  if (is_lenient) return {};
  if (name.starts_with("Use") && name.ends_with("GC")) {
    return fmt::format("Unrecognized VM option '{}'. Choose a collector with -XX:GC=NAME; -XX:GC=help lists them.",
                       name);
  }
  return set_option(setting);
}

Error describe_unknown(std::string_view option) {
  std::vector<std::string_view> known(std::begin(kOtherSpellings), std::end(kOtherSpellings));
  for (const std::span<const Alias> table :
       std::initializer_list<std::span<const Alias>>{kSettings, kLogs, kModuleProperties}) {
    for (const Alias& alias : table) known.push_back(alias.spelling.substr(0, alias.spelling.find('=')));
  }
  return fmt::format("Unrecognized option: {}. Did you mean '{}'?", option,
                     nearest(option.substr(0, option.find('=')), known));
}

Error parse_option(std::string_view option, bool is_lenient) {
  std::string_view rest = option;
  if (const Alias* refused = find_prefix(kRefused, option)) {
    if (is_lenient && option.starts_with("-XX:")) return {};
    return fmt::format("Winnow does not support {}: {}", refused->meaning, option);
  }
  if (std::ranges::contains(kAlreadyTrue, option) || parse_assertion(option)) return {};
  if (const Alias* alias = find_exact(kSettings, option)) return parse_setting(alias->meaning, is_lenient);
  if (const Alias* alias = find_exact(kLogs, option)) return configure_log(alias->meaning);
  if (const std::optional<Error> result = parse_size_option(option)) return *result;
  if (take(rest, "-XX:")) return parse_setting(rest, is_lenient);
  if (option == "-Xverify" || option == "-Xverify:all") {
    return set_option("+BytecodeVerificationLocal") + set_option("+BytecodeVerificationRemote");
  }
  if (option == "-Xlog") return configure_log("all");
  if (take(rest, "-Xlog:")) return configure_log(rest);
  if (take(rest, "-Xloggc:")) return configure_log(fmt::format("gc:file=\"{}\"", rest));

  if (take(rest, "-D")) {
    const size_t equals = rest.find('=');
    parsed.properties[std::string(rest.substr(0, equals))] =
        equals != std::string_view::npos ? rest.substr(equals + 1) : "";
  } else if (const Alias* alias = find_prefix(kModuleProperties, option)) {
    add_module_property(*alias, option.substr(alias->spelling.size()));
  } else if (take(rest, "-Xbootclasspath/a:")) {
    if (!parsed.appended_boot_path.empty()) parsed.appended_boot_path += ':';
    parsed.appended_boot_path += rest;
  } else if (option.starts_with("--illegal-access=")) {
    fmt::print(stderr, "Warning: Ignoring option {}; support was removed in 17.0\n", option);
  } else if (!is_lenient || !(option.starts_with("-X") || option.starts_with('_'))) {
    return describe_unknown(option);
  }
  return {};
}

bool take_hook(const JavaVMOption& option) {
  const auto take_as = [&]<class Hook>(std::string_view name, Hook& hook) {
    if (name == option.optionString) hook = reinterpret_cast<Hook>(option.extraInfo);
    return name == option.optionString;
  };
  return take_as("vfprintf", parsed.print_hook) || take_as("exit", parsed.exit_hook) ||
         take_as("abort", parsed.abort_hook);
}

bool is_from_launcher(std::string_view option) {
  return option.starts_with("-Djava.class.path") || option.starts_with("-Dsun.java.command") ||
         option.starts_with("-Dsun.java.launcher");
}

// A plug-in's own options may come before it.
Error load_chosen_plugin(const std::vector<std::string>& options) {
  std::string_view choice;
  for (std::string_view option : options) {
    if (take(option, "-XX:GC=")) choice = option;
  }
  return gc::is_plugin_path(choice) ? gc::load_plugin(choice) : Error();
}

}  // namespace

const Arguments& arguments() { return parsed; }

std::string parse_arguments(const JavaVMInitArgs& given) {
  parsed = {};
  std::vector<std::string> options;
  if (Error error = read_variable("JAVA_TOOL_OPTIONS", options); !error.empty()) return error;
  for (const JavaVMOption& option : std::span(given.options, given.nOptions)) {
    if (!take_hook(option)) options.emplace_back(option.optionString);
  }
  if (Error error = read_variable("_JAVA_OPTIONS", options); !error.empty()) return error;
  if (Error error = load_chosen_plugin(options); !error.empty()) return error;

  // It covers the options before it too.
  for (const std::string_view option : options) {
    if (option.starts_with("-XX:") && option.substr(4).ends_with(ignore_unrecognized.name()))
      set_option(option.substr(4));
  }
  const bool is_lenient = *ignore_unrecognized || given.ignoreUnrecognized != JNI_FALSE;
  for (const std::string& option : options) {
    if (Error error = parse_option(option, is_lenient); !error.empty()) return error;
    if (!is_from_launcher(option)) parsed.given.push_back(option);
    parsed.wants_management_agent |= option.starts_with("-Dcom.sun.management");
  }
  if (parsed.wants_management_agent) return parse_option("--add-modules=jdk.management.agent", false);
  return {};
}

}  // namespace winnow::vm
