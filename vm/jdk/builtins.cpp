#include "vm/jdk/builtins.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "support/check.h"

namespace winnow::vm {
namespace {

// Written only by static initialisers.
auto& entries_by_class() {
  static auto& entries = *new std::unordered_map<std::string_view, std::vector<BuiltinTable::Entry>>();
  return entries;
}

std::span<const BuiltinTable::Entry> entries_of(const Class& type) {
  const auto found = entries_by_class().find(type.name);
  return found != entries_by_class().end() ? found->second : std::span<const BuiltinTable::Entry>();
}

}  // namespace

BuiltinTable::BuiltinTable(std::string_view class_name, std::initializer_list<Entry> entries) {
  std::vector<Entry>& known = entries_by_class()[class_name];
  known.insert(known.end(), entries);
}

void install_builtins(Class& type) {
  for (const BuiltinTable::Entry& entry : entries_of(type)) {
    Method* method = type.find_method(entry.name, entry.descriptor);
    // Private methods come and go between updates of the JDK, so only a checked build takes this for a slip.
    WINNOW_DCHECK(method != nullptr);
    if (method != nullptr) method->builtin.store(entry.function, kRelaxed);
  }
}

bool is_leaf_builtin(const Method& method) {
  return std::ranges::any_of(entries_of(*method.holder), [&](const BuiltinTable::Entry& entry) {
    return entry.is_leaf && entry.name == method.name && entry.descriptor == method.descriptor;
  });
}

}  // namespace winnow::vm
