// HotSpotDiagnosticMXBean.getVMOption, over Winnow's own options. None can be changed while the VM runs.

#include "support/options.h"
#include "vm/jdk/management/interface.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/arrays.h"

namespace winnow::vm::management {
namespace {

struct OptionRecord {
  enum class Type : int32_t { kBoolean = 1, kString, kLong, kDouble };
  enum class Origin : int32_t { kDefault = 1, kCommandLine };

  jstring name;  // null if there is no such option
  jvalue value;
  Type type;
  Origin origin;
  bool is_writable : 1;
  bool is_external : 1;
  void* reserved[2];
};

OptionRecord describe(JNIEnv* env, const OptionBase& option) {
  OptionRecord record{};
  record.name = env->NewStringUTF(std::string(option.name()).c_str());
  record.origin = option.is_given() ? OptionRecord::Origin::kCommandLine : OptionRecord::Origin::kDefault;
  record.is_external = true;
  const auto fill = [&]<class T>(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      record.value.z = value;
      return OptionRecord::Type::kBoolean;
    } else if constexpr (std::is_same_v<T, std::string>) {
      record.value.l = env->NewStringUTF(value.c_str());
      return OptionRecord::Type::kString;
    } else if constexpr (std::is_same_v<T, double>) {
      record.value.d = value;
      return OptionRecord::Type::kDouble;
    } else {
      record.value.j = static_cast<jlong>(value);
      return OptionRecord::Type::kLong;
    }
  };
  record.type = std::visit(fill, option.value());
  return record;
}

jobject option_names(JNIEnv* env) {
  JniEntry entry(env);
  const std::vector<OptionBase*> options = all_options();
  return entry.local(new_array_of(entry.thread, string_class, options.size(),
                                  [&](size_t i) { return new_string(entry.thread, options[i]->name()); }));
}

std::vector<OptionBase*> named_options(JNIEnv* env, jobjectArray names) {
  JniEntry entry(env);
  std::vector<OptionBase*> options(entry.object(names)->length());
  for (size_t i = 0; i < options.size(); ++i) {
    Object* name = load_element(entry.thread, entry.object(names), static_cast<int32_t>(i));
    options[i] = name != nullptr ? find_option(string_text(entry.thread, name)) : nullptr;
  }
  return options;
}

// Without names, all of them. Returns how many it found.
jint describe_options(JNIEnv* env, jobjectArray names, OptionRecord* records, jint capacity) {
  jint found = 0;
  for (const OptionBase* option : names != nullptr ? named_options(env, names) : all_options()) {
    if (option != nullptr && found < capacity) records[found++] = describe(env, *option);
  }
  return found;
}

}  // namespace

void add_option_functions(Interface& table) {
  table.set(Function::kOptionNames, option_names);
  table.set(Function::kOptions, describe_options);
}

}  // namespace winnow::vm::management
