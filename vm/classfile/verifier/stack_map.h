// A method's StackMapTable (JVMS 4.7.4): the frames that it promises at branch targets and handlers.
#pragma once

#include <vector>

#include "vm/classfile/verifier/frame.h"

namespace winnow::vm::verifier {

class StackMap {
 public:
  struct Entry {
    uint32_t bci;
    uint32_t last_local;  // in words_
    uint32_t last_operand;
  };

  // `starts` tells which bytes of the code begin an instruction.
  StackMap(TypeSystem& types, const ConstantPool& constants, const ParsedMethod& method,
           const std::vector<bool>& starts, const Frame& initial);

  const std::vector<Entry>& entries() const { return entries_; }
  const Entry* find(int64_t bci) const;

  // Why control may not pass to the entry with these locals and this stack; empty if it may.
  std::string find_mismatch(const Frame& frame, std::span<const Type> stack, const Entry& entry) const;
  void copy_to(Frame& frame, const Entry& entry) const;

 private:
  // An entry's locals, and its stack, are each a list that runs backwards. Most entries differ from the one before by
  // a few words, so the lists share their tails and take no more room than the attribute does. Word zero ends all.
  struct Word {
    Type type;
    uint32_t previous;
    uint32_t count;  // of the list that starts here
    bool has_uninitialized_this;
  };

  Entry read_entry(uint32_t locals, int64_t previous_bci);
  uint32_t read_types(uint32_t list, unsigned count);
  Type read_type();
  uint32_t append(uint32_t list, Type type);
  unsigned read(size_t size);
  bool is_this_uninitialized(const Entry& entry) const;

  TypeSystem& types_;
  const ConstantPool& constants_;
  const ParsedMethod& method_;
  const std::vector<bool>& starts_;
  Bytes rest_;
  std::vector<Word> words_{Word{}};
  std::vector<Entry> entries_;
};

}  // namespace winnow::vm::verifier
