// A libFuzzer target for everything that reads an untrusted class file. scripts/fuzz builds and runs it.
#include <cstddef>
#include <cstdint>

#include "vm/classfile/annotations.h"
#include "vm/classfile/bytecodes.h"
#include "vm/classfile/names.h"
#include "vm/classfile/operand_origins.h"
#include "vm/classfile/verifier/verifier.h"

namespace winnow::vm {
namespace {

// Its answers follow from the names, so the fuzzer can reach each of them. Most let verification go on.
class ArbitraryHierarchy final : public ClassHierarchy {
 public:
  std::optional<bool> is_interface(std::string_view name) override {
    return name.ends_with('?') ? std::nullopt : std::optional(name.ends_with("able"));
  }
  std::optional<bool> is_subclass(std::string_view name, std::string_view /*ancestor*/) override {
    return !name.ends_with('!');
  }
  bool is_protected_elsewhere(std::string_view /*class_name*/, const MemberReference& member) override {
    return member.name == "clone" || member.name.starts_with('_');
  }
};

// This analysis trusts verified code as the interpreter does, so it faults on code that should have been refused.
void analyse(const ConstantPool& constants, const ParsedMethod& method) {
  std::vector<uint32_t> handler_bcis;
  for (size_t at = 0; at < method.exception_table.size(); at += ParsedMethod::kHandlerSize) {
    handler_bcis.push_back(read_u16(&method.exception_table[at + 4]));
  }
  const OperandOrigins origins(constants, method.code, handler_bcis);
}

void read_class_file(Bytes bytes) {
  ClassFile unchecked;
  parse_class_file(bytes, {"Fuzzed", true, false}, unchecked);

  ClassFile file;
  if (parse_class_file(bytes, {"Fuzzed", false, true}, file)) return;
  ArbitraryHierarchy hierarchy;
  const bool is_verified = !type_check(file, file.name, hierarchy);
  for (const ParsedMethod& method : file.methods) {
    source_method(file.name, method.name, method.descriptor);
    for_each_annotation(file.constants(), method.annotations, [](std::string_view) {});
    if (is_verified && !method.code.empty()) analyse(file.constants(), method);
  }
}

}  // namespace
}  // namespace winnow::vm

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  winnow::vm::read_class_file({data, size});
  return 0;
}
