// A piece of machine code, and what the runtime must know about its frames.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/function_ref.h"
#include "vm/compiler/ir/graph.h"

namespace winnow::vm {
class Loader;
}

namespace winnow::vm::jit {

// Where compiled code keeps a value at a site.
struct Location {
  enum Kind : uint8_t { kRegister, kSlot, kConstant, kRoot };

  bool operator==(const Location&) const = default;

  Kind kind;
  uint64_t value;  // a register's or a slot's index, a Value's bits, or the low address of a root cell
};

struct CompiledCode {
  // A place where the code calls out, exits or may fault.
  struct SiteEntry {
    uint32_t return_offset;  // a fault counts as a call that returns one byte into its instruction
    uint32_t position;       // in `site_data`
  };
  struct Scope {
    Low<RegisterForm> form;
    uint32_t caller;  // a scope; the root is scope zero
    uint32_t call;    // an instruction of the caller
  };

  Method& method() const { return *scopes[0].form->method; }
  // Null if there is none.
  const SiteEntry* site_at(uintptr_t return_address) const;

  // Appends a site's description to `site_data`, and returns its position.
  uint32_t describe_site(const FrameState& state, std::span<const Location> roots,
                         FunctionRef<Location(const Node*)> locate);

  std::span<uint8_t> instructions;
  uint32_t frame_slots = 0;           // up to the return address
  const Instruction* loop = nullptr;  // where it takes over from the interpreter; null for a whole method
  Loader* owner = nullptr;
  Atomic<int32_t> exits_left;  // before it is compiled again

  std::vector<Scope> scopes;
  std::vector<SiteEntry> sites;  // by offset
  std::vector<uint8_t> site_data;
};

// Reads one site: its roots and then, innermost first, each frame's bindings. A reader may stop anywhere.
class SiteReader {
 public:
  SiteReader(const CompiledCode& code, uintptr_t return_address);

  FrameState::Purpose purpose() const { return purpose_; }
  bool has_handler() const { return has_handler_; }
  bool holds_brief_lock() const { return holds_brief_lock_; }

  // The current frame.
  RegisterForm& form() const { return *code_.scopes[scope_].form; }
  const Instruction* pc() const { return &form().instructions[pc_]; }
  // False at the root.
  bool go_to_caller();

  void read_roots(FunctionRef<void(Location)> visit);
  void read_bindings(FunctionRef<void(Register, Location)> visit);

 private:
  uint64_t read_number();
  Location read_location();

  const CompiledCode& code_;
  const uint8_t* next_;
  FrameState::Purpose purpose_;
  bool has_handler_;
  bool holds_brief_lock_;
  uint32_t scope_;
  uint32_t pc_;
};

}  // namespace winnow::vm::jit
