// A method's own slot must hold, in every subclass, the method that overrides it. One method can override several
// that do not override each other, because of package access, and then it fills the slots of all.
#include "vm/runtime/vtable.h"

#include <algorithm>

namespace winnow::vm {
namespace {

constexpr uint16_t kWidelyVisible = JVM_ACC_PUBLIC | JVM_ACC_PROTECTED;

bool is_virtual(uint16_t flags, std::string_view name) {
  return (flags & (JVM_ACC_STATIC | JVM_ACC_PRIVATE)) == 0 && !name.starts_with('<');
}

// Nearest first: those that it can see, and those that they override in turn.
void find_overridden(const ParsedMethod& method, const Class* super, const Package& package,
                     std::vector<const Method*>& overridden) {
  overridden.clear();
  for (; super != nullptr; super = super->super) {
    const Method* candidate = super->find_method(method.name, method.descriptor);
    if (candidate == nullptr || !is_virtual(candidate->access_flags, candidate->name)) continue;
    const auto overrides_candidate = [&](const Method* nearer) {
      return candidate->vtable_index != Method::kNoVtableIndex &&
             nearer->holder->vtable()[candidate->vtable_index] == nearer;
    };
    if ((candidate->access_flags & kWidelyVisible) != 0 || super->package == &package ||
        std::ranges::any_of(overridden, overrides_candidate)) {
      overridden.push_back(candidate);
    }
  }
}

// It can share their slots only if whatever overrides one of them overrides it too.
bool can_share_slot(const ParsedMethod& method, const std::vector<const Method*>& overridden, const Package& package) {
  return (method.access_flags & kWidelyVisible) != 0 || std::ranges::all_of(overridden, [&](const Method* other) {
           return (other->access_flags & kWidelyVisible) == 0 && other->holder->package == &package;
         });
}

}  // namespace

VtablePlan plan_vtable(const ClassFile& file, const Class* super, const Package& package) {
  VtablePlan plan;
  plan.own_slots.assign(file.methods.size(), Method::kNoVtableIndex);
  const bool is_interface = (file.access_flags & JVM_ACC_INTERFACE) != 0;
  if (super != nullptr && !is_interface) plan.length = super->vtable_length;

  std::vector<const Method*> overridden;
  for (uint32_t position = 0; position < file.methods.size(); ++position) {
    const ParsedMethod& method = file.methods[position];
    if (!is_virtual(method.access_flags, method.name)) continue;
    find_overridden(method, super, package, overridden);
    for (const Method* other : overridden) {
      if (other->is_final()) {
        plan.overridden_final = other;
        return plan;
      }
      if (!is_interface) plan.entries.push_back({static_cast<uint32_t>(other->vtable_index), position});
    }
    if (is_interface) continue;
    int32_t& own_slot = plan.own_slots[position];
    const bool can_be_overridden = ((method.access_flags | file.access_flags) & JVM_ACC_FINAL) == 0;
    if (!overridden.empty() && can_share_slot(method, overridden, package)) {
      own_slot = overridden.front()->vtable_index;
    } else if (can_be_overridden) {
      own_slot = static_cast<int32_t>(plan.length);
      plan.entries.push_back({plan.length++, position});
    }
  }
  return plan;
}

void fill_vtable(Class& type, const VtablePlan& plan) {
  if (type.super != nullptr) {
    std::copy_n(type.super->vtable(), std::min(type.super->vtable_length, plan.length), type.vtable());
  }
  for (const auto [slot, method] : plan.entries) type.vtable()[slot] = &type.methods[method];
  for (size_t position = 0; position < plan.own_slots.size(); ++position) {
    type.methods[position].vtable_index = plan.own_slots[position];
  }
}

}  // namespace winnow::vm
