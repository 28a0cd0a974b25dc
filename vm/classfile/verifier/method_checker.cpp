#include "vm/classfile/verifier/method_checker.h"

#include <fmt/core.h>

#include "vm/classfile/attributes.h"
#include "vm/classfile/bytecodes.h"
#include "vm/classfile/descriptor.h"

namespace winnow::vm {
namespace verifier {
namespace {

[[noreturn]] void reject_format(std::string message) {
  throw Rejection{std::move(message), {}, "java/lang/ClassFormatError"};
}

}  // namespace

void MethodChecker::check(const ParsedMethod& method) {
  method_ = &method;
  find_instructions();
  set_arguments();
  read_handlers();
  check_local_variable_ranges();
  stack_map_.emplace(types_, constants_, method, starts_, frame_);

  auto next_entry = stack_map_->entries().begin();
  falls_through_ = true;
  for (bci_ = 0; bci_ < method.code.size(); bci_ += bytecode_length(method.code, bci_)) {
    if (next_entry != stack_map_->entries().end() && next_entry->bci == bci_) {
      std::string mismatch = falls_through_ ? stack_map_->find_mismatch(frame_, frame_.stack, *next_entry) : "";
      if (!mismatch.empty()) throw Rejection{"Instruction type does not match stack map", std::move(mismatch)};
      stack_map_->copy_to(frame_, *next_entry++);
    } else if (!falls_through_) {
      throw Rejection{"Expecting a stack map frame", "Expected stackmap frame at this location."};
    }
    falls_through_ = true;
    check_handlers();
    check_instruction();
  }
  if (falls_through_) throw Rejection{"Control flow falls through code end"};
}

void MethodChecker::find_instructions() {
  const Bytes code = method_->code;
  starts_.assign(code.size(), false);
  for (bci_ = 0; bci_ < code.size();) {
    starts_[bci_] = true;
    const uint32_t length = bytecode_length(code, bci_);
    if (length == 0) throw Rejection{"Bad instruction"};
    bci_ += length;
  }
  bci_ = 0;
}

void MethodChecker::set_arguments() {
  frame_.reset(method_->max_locals, method_->max_stack);
  if ((method_->access_flags & JVM_ACC_STATIC) == 0) {
    frame_.is_this_uninitialized = method_->name == "<init>" && !file_.super_name.empty();
    frame_.store(0, frame_.is_this_uninitialized ? Type::kUninitializedThis : types_.current());
  }
  const std::string_view result = for_each_parameter(method_->descriptor, [&](std::string_view parameter) {
    frame_.store(frame_.locals.size(), types_.of_descriptor(parameter));
  });
  result_ = result == "V" ? std::nullopt : std::optional(types_.of_descriptor(result));
}

void MethodChecker::read_handlers() {
  handlers_.clear();
  for (Bytes rest = method_->exception_table; !rest.empty(); rest = rest.subspan(ParsedMethod::kHandlerSize)) {
    const Type throwable = types_.named("java/lang/Throwable");
    const uint16_t catch_index = read_u16(&rest[6]);
    const Handler handler{read_u16(rest.data()), read_u16(&rest[2]), read_u16(&rest[4]),
                          catch_index != 0 ? types_.of_class_constant(catch_index) : throwable, frame_.version - 1};
    if (!starts_[handler.start]) reject_format(fmt::format("Illegal exception table start_pc {}", handler.start));
    if (!is_boundary(handler.end)) reject_format(fmt::format("Illegal exception table end_pc {}", handler.end));
    if (!starts_[handler.target]) reject_format(fmt::format("Illegal exception table handler_pc {}", handler.target));
    if (!types_.is_assignable(handler.caught, throwable)) {
      throw Rejection{fmt::format("Catch type is not a subclass of Throwable in exception handler {}", handler.target)};
    }
    handlers_.push_back(handler);
  }
}

void MethodChecker::check_local_variable_ranges() const {
  for_each_attribute(constants_, method_->code_attributes, "LocalVariableTable", [&](Bytes table) {
    for (size_t at = 2; at < table.size(); at += 10) {
      const size_t start = read_u16(&table[at]);
      const size_t length = read_u16(&table[at + 2]);
      if (!starts_[start]) reject_format(fmt::format("Illegal local variable table start_pc {}", start));
      if (!is_boundary(start + length)) reject_format(fmt::format("Illegal local variable table length {}", length));
    }
    return true;
  });
}

void MethodChecker::check_handlers() {
  for (Handler& handler : handlers_) {
    if (bci_ < handler.start || bci_ >= handler.end || handler.checked_version == frame_.version) continue;
    handler.checked_version = frame_.version;
    std::string mismatch = stack_map_->find_mismatch(frame_, {&handler.caught, 1}, entry_at(handler.target));
    if (mismatch.empty()) continue;
    throw Rejection{fmt::format("Stack map does not match the one at exception handler {}", handler.target),
                    std::move(mismatch)};
  }
}

const StackMap::Entry& MethodChecker::entry_at(int64_t target) const {
  if (const StackMap::Entry* entry = stack_map_->find(target)) return *entry;
  throw Rejection{fmt::format("Expecting a stackmap frame at branch target {}", target),
                  "Expected stackmap frame at this location."};
}

void MethodChecker::branch(int32_t offset) {
  const int64_t target = int64_t{bci_} + offset;
  if (target < 0 || target >= std::ssize(starts_)) {
    throw Rejection{fmt::format("Illegal target of jump or branch (bci {} + offset {})", bci_, offset)};
  }
  std::string mismatch = stack_map_->find_mismatch(frame_, frame_.stack, entry_at(target));
  if (mismatch.empty()) return;
  throw Rejection{fmt::format("Inconsistent stackmap frames at branch target {}", target), std::move(mismatch)};
}

}  // namespace verifier

std::optional<ClassFileError> type_check(const ClassFile& file, std::string_view own_name, ClassHierarchy& hierarchy) {
  verifier::TypeSystem types(file, own_name, hierarchy);
  verifier::MethodChecker checker(file, types);
  for (const ParsedMethod& method : file.methods) {
    try {
      if (!method.code.empty()) checker.check(method);
    } catch (const verifier::Rejection& rejection) {
      std::string message = fmt::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}\n", rejection.message,
                                        own_name, method.name, method.descriptor, checker.bci());
      if (!rejection.reason.empty()) message += fmt::format("  Reason:\n    {}\n", rejection.reason);
      return ClassFileError{rejection.error_class, std::move(message)};
    }
  }
  return std::nullopt;
}

}  // namespace winnow::vm
