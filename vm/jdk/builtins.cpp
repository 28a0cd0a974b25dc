#include "vm/jdk/builtins.h"

#include <span>
#include <unordered_map>
#include <vector>

#include "support/check.h"
#include "vm/runtime/loader.h"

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

BuiltinTable::Entry entry_of(const Method& method) {
  if (!method.holder->loader->is_boot()) return {};
  for (const BuiltinTable::Entry& entry : entries_of(*method.holder)) {
    if (entry.name == method.name && entry.descriptor == method.descriptor) return entry;
  }
  return {};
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

bool is_leaf_builtin(const Method& method) { return entry_of(method).is_leaf; }
Builtin attempt_of(const Method& method) { return entry_of(method).attempt; }

}  // namespace winnow::vm
