// References go first, so that they lie together; then primitives from the widest to the narrowest. Each field takes
// the first gap that fits it, in its own class or a superclass, so an instance is as small as alignment allows.
#include "vm/runtime/field_layout.h"

#include <algorithm>
#include <vector>

#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

constexpr uint32_t kMappedBytes = 64 * sizeof(Slot);
constexpr uint32_t kContendedPadding = kCacheLineSize;

struct Packer {
  uint32_t place(uint32_t size) {
    const auto fitting = std::ranges::find_if(
        gaps, [&](FieldGap gap) { return align_up(gap.offset, size) + size <= gap.offset + gap.size; });
    const bool is_at_end = fitting == gaps.end();
    const FieldGap space = is_at_end ? FieldGap{end, 0} : *fitting;
    const auto offset = static_cast<uint32_t>(align_up(space.offset, size));
    if (is_at_end) {
      end = offset + size;
    } else {
      gaps.erase(fitting);
      leave_gap(offset + size, space.offset + space.size);
    }
    leave_gap(space.offset, offset);
    return offset;
  }

  void leave_gap(uint32_t from, uint32_t to) {
    if (from < to) gaps.push_back({from, to - from});
  }

  void place_all(std::vector<Field*> fields) {
    std::ranges::stable_sort(fields, std::greater(), [](const Field* field) {
      return field->type == BasicType::kReference ? sizeof(uint64_t) : size_shift(field->type);
    });
    for (Field* field : fields) field->offset = place(1U << size_shift(field->type));
  }

  uint32_t end;
  std::vector<FieldGap> gaps;
};

std::vector<Field*> fields_of(const Class& type, bool statics) {
  std::vector<Field*> fields;
  for (Field& field : type.fields) {
    if (field.is_static() == statics) fields.push_back(&field);
  }
  return fields;
}

template <class T>
std::span<T> copy_to(Loader& loader, const std::vector<T>& items) {
  const std::span<T> copy = loader.allocate_array<T>(items.size());
  std::ranges::copy(items, copy.begin());
  return copy;
}

void map_slots(Class& type) {
  std::vector<uint32_t> far_slots;
  for (const Field& field : type.fields) {
    if (field.is_static() || field.type != BasicType::kReference || field.is_referent) continue;
    if (field.offset < kMappedBytes) {
      type.reference_map |= uint64_t{1} << (field.offset / sizeof(Slot));
    } else {
      far_slots.push_back(field.offset);
    }
  }
  if (far_slots.empty()) return;
  for (const uint32_t* inherited = type.far_slots; inherited != nullptr && *inherited != 0; ++inherited) {
    far_slots.push_back(*inherited);
  }
  std::ranges::sort(far_slots);
  far_slots.push_back(0);
  type.far_slots = copy_to(*type.loader, far_slots).data();
}

}  // namespace

void lay_out_instance_fields(Class& type, std::span<Field* const> contended) {
  Packer packer{Header::kSize, {}};
  if (const Class* super = type.super) {
    packer = {super->fields_end, {super->field_gaps.begin(), super->field_gaps.end()}};
    type.reference_map = super->reference_map;
    type.far_slots = super->far_slots;
  }
  std::vector<Field*> ordinary = fields_of(type, false);
  std::erase_if(ordinary, [&](const Field* field) { return std::ranges::contains(contended, field); });
  packer.place_all(std::move(ordinary));
  if (!contended.empty()) {
    Packer apart{packer.end + kContendedPadding, {}};
    apart.place_all({contended.begin(), contended.end()});
    packer.end = apart.end + kContendedPadding;
  }
  type.fields_end = packer.end;
  type.base_size = align_up(packer.end, kObjectAlignment);
  if (!packer.gaps.empty()) type.field_gaps = copy_to(*type.loader, packer.gaps);
  map_slots(type);
}

Extension lay_out_static_fields(Class& type, uint32_t mirror_base_size) {
  Packer packer{mirror_base_size, {}};
  packer.place_all(fields_of(type, true));
  const auto slots = std::ranges::count_if(
      type.fields, [](const Field& field) { return field.is_static() && field.type == BasicType::kReference; });
  return {static_cast<uint32_t>(align_up(packer.end, kObjectAlignment)), static_cast<uint32_t>(slots)};
}

}  // namespace winnow::vm
