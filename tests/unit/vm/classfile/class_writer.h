// Writes class files for tests, and checks nothing.
#pragma once

#include <classfile_constants.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace winnow::vm {

// A run of bytes that can be written as a nested list: Blob{JVM_OPC_ldc_w, u16(index), JVM_OPC_areturn}.
struct Blob : std::vector<uint8_t> {
  Blob() = default;
  Blob(int byte) { push_back(static_cast<uint8_t>(byte)); }
  Blob(std::initializer_list<Blob> parts) {
    for (const Blob& part : parts) append(part);
  }
  void append(const Blob& part) { insert(end(), part.begin(), part.end()); }
};

inline Blob u16(int64_t value) { return {static_cast<int>(value >> 8), static_cast<int>(value)}; }
inline Blob u32(int64_t value) { return {u16(value >> 16 & 0xffff), u16(value & 0xffff)}; }

// A count, and then the items.
inline Blob table(const std::vector<Blob>& items) {
  Blob result = u16(static_cast<int64_t>(items.size()));
  for (const Blob& item : items) result.append(item);
  return result;
}

struct Code {
  Blob instructions;
  std::vector<Blob> frames = {};
  std::vector<Blob> handlers = {};
  int max_stack = 4;
  int max_locals = 4;
  std::vector<Blob> attributes = {};
};

// Constants are named by their two-byte index.
class ClassWriter {
 public:
  Blob constant(const Blob& entry) {
    pool_.append(entry);
    const int index = pool_size_;
    pool_size_ += entry[0] == JVM_CONSTANT_Long || entry[0] == JVM_CONSTANT_Double ? 2 : 1;
    return u16(index);
  }
  Blob utf8(std::string_view text) {
    Blob entry{JVM_CONSTANT_Utf8, u16(static_cast<int64_t>(text.size()))};
    entry.append_range(text);
    return constant(entry);
  }
  Blob type(std::string_view name) { return constant({JVM_CONSTANT_Class, utf8(name)}); }
  Blob reference(int tag, std::string_view holder, std::string_view name, std::string_view descriptor) {
    return constant({tag, type(holder), constant({JVM_CONSTANT_NameAndType, utf8(name), utf8(descriptor)})});
  }
  Blob attribute(std::string_view name, const Blob& body) {
    return {utf8(name), u32(static_cast<int64_t>(body.size())), body};
  }
  Blob code(Code code) {
    if (!code.frames.empty()) code.attributes.push_back(attribute("StackMapTable", table(code.frames)));
    return attribute("Code",
                     {u16(code.max_stack), u16(code.max_locals), u32(static_cast<int64_t>(code.instructions.size())),
                      code.instructions, table(code.handlers), table(code.attributes)});
  }

  void field(int flags, std::string_view name, std::string_view descriptor, const std::vector<Blob>& extras = {}) {
    fields_.push_back({u16(flags), utf8(name), utf8(descriptor), table(extras)});
  }
  void method(int flags, std::string_view name, std::string_view descriptor, const std::vector<Blob>& extras = {}) {
    methods_.push_back({u16(flags), utf8(name), utf8(descriptor), table(extras)});
  }

  Blob bytes() const {
    return {u32(0xCAFEBABE),   u16(minor_version), u16(major_version), u16(pool_size_),   pool_,
            u16(access_flags), this_class,         super_class,        table(interfaces), table(fields_),
            table(methods_),   table(attributes)};
  }

 private:
  Blob pool_;
  int pool_size_ = 1;
  std::vector<Blob> fields_;
  std::vector<Blob> methods_;

 public:
  int minor_version = 0;
  int major_version = 61;
  int access_flags = JVM_ACC_PUBLIC | JVM_ACC_SUPER;
  Blob this_class = type("p/C");
  Blob super_class = type("q/Super");
  std::vector<Blob> interfaces;
  std::vector<Blob> attributes;
};

}  // namespace winnow::vm
