// Sites far outnumber the times that one is read, so they are kept as a stream of LEB128 numbers.
#include "vm/compiler/code/compiled_code.h"

#include <algorithm>

#include "support/check.h"

namespace winnow::vm::jit {
namespace {

void write_number(std::vector<uint8_t>& data, uint64_t number) {
  for (; number >= 0x80; number >>= 7) data.push_back(number | 0x80);
  data.push_back(number);
}

void write_location(std::vector<uint8_t>& data, Location location) {
  const bool is_constant = location.kind == Location::kConstant;
  write_number(data, location.kind | (is_constant ? 0 : location.value << 2));
  if (is_constant) write_number(data, location.value);
}

}  // namespace

const CompiledCode::SiteEntry* CompiledCode::site_at(uintptr_t return_address) const {
  const uint32_t offset = return_address - reinterpret_cast<uintptr_t>(instructions.data());
  const auto found = std::ranges::lower_bound(sites, offset, {}, &SiteEntry::return_offset);
  return found != sites.end() && found->return_offset == offset ? &*found : nullptr;
}

uint32_t CompiledCode::describe_site(const FrameState& state, std::span<const Location> roots,
                                     FunctionRef<Location(const Node*)> locate) {
  const uint32_t position = site_data.size();
  write_number(site_data, state.scope->index << 4 | (state.holds_brief_lock ? 8 : 0) | state.purpose << 1 |
                              (state.has_handler ? 1 : 0));
  write_number(site_data, state.scope->form->index_of(state.pc));
  write_number(site_data, roots.size());
  for (const Location root : roots) write_location(site_data, root);
  // An exception that no frame handles needs no values.
  if (state.purpose == FrameState::kThrow && !state.has_handler) return position;
  for (const FrameState* frame = &state; frame != nullptr; frame = frame->caller) {
    write_number(site_data, frame->bindings.size());
    for (const FrameState::Binding& binding : frame->bindings) {
      write_number(site_data, binding.where);
      write_location(site_data, locate(binding.value));
    }
  }
  return position;
}

SiteReader::SiteReader(const CompiledCode& code, uintptr_t return_address) : code_(code) {
  const CompiledCode::SiteEntry* site = code.site_at(return_address);
  WINNOW_CHECK(site != nullptr);
  next_ = &code.site_data[site->position];
  const uint64_t head = read_number();
  scope_ = head >> 4;
  holds_brief_lock_ = (head & 8) != 0;
  purpose_ = static_cast<FrameState::Purpose>((head >> 1) & 3);
  has_handler_ = (head & 1) != 0;
  pc_ = read_number();
}

bool SiteReader::go_to_caller() {
  if (scope_ == 0) return false;
  pc_ = code_.scopes[scope_].call;
  scope_ = code_.scopes[scope_].caller;
  return true;
}

void SiteReader::read_roots(FunctionRef<void(Location)> visit) {
  for (uint64_t count = read_number(); count > 0; --count) visit(read_location());
}

void SiteReader::read_bindings(FunctionRef<void(Register, Location)> visit) {
  for (uint64_t count = read_number(); count > 0; --count) {
    const auto where = static_cast<Register>(read_number());
    visit(where, read_location());
  }
}

uint64_t SiteReader::read_number() {
  uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const uint8_t byte = *next_++;
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

Location SiteReader::read_location() {
  const uint64_t head = read_number();
  const auto kind = static_cast<Location::Kind>(head & 3);
  return {kind, kind == Location::kConstant ? read_number() : head >> 2};
}

}  // namespace winnow::vm::jit
