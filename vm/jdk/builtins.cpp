#include "vm/jdk/builtins.h"

#include <unordered_map>
#include <vector>

#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

// Written only by static initialisers.
auto& entries_by_class() {
  static auto& entries = *new std::unordered_map<std::string_view, std::vector<BuiltinTable::Entry>>();
  return entries;
}

const BuiltinTable::Entry* find_entry(const Method& method) {
  if (method.holder->loader != &Loader::boot()) return nullptr;
  const auto found = entries_by_class().find(method.holder->name);
  if (found == entries_by_class().end()) return nullptr;
  for (const BuiltinTable::Entry& entry : found->second) {
    if (entry.name == method.name && entry.descriptor == method.descriptor) return &entry;
  }
  return nullptr;
}

}  // namespace

BuiltinTable::BuiltinTable(std::string_view class_name, std::initializer_list<Entry> entries) {
  std::vector<Entry>& known = entries_by_class()[class_name];
  known.insert(known.end(), entries);
}

Builtin find_builtin(const Method& method) {
  const BuiltinTable::Entry* entry = find_entry(method);
  return entry != nullptr ? entry->function : nullptr;
}

bool is_leaf_builtin(const Method& method) {
  const BuiltinTable::Entry* entry = find_entry(method);
  return entry != nullptr && entry->is_leaf;
}

}  // namespace winnow::vm
