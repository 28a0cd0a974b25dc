#include <gtest/gtest.h>

#include <string>

#include "tests/unit/vm/classfile/class_writer.h"
#include "vm/classfile/annotations.h"
#include "vm/classfile/class_file.h"
#include "vm/classfile/names.h"

namespace winnow::vm {
namespace {

constexpr int kStatic = JVM_ACC_STATIC;
constexpr int kInterface = JVM_ACC_INTERFACE | JVM_ACC_ABSTRACT;

std::string outcome(const Blob& bytes, bool is_trusted = false) {
  ClassFile file;
  const auto error = parse_class_file(bytes, {"p/C", is_trusted, false}, file);
  return error ? std::string(error->error_class.substr(std::string_view("java/lang/").size())) + ": " + error->message
               : "ok";
}

Blob sample() {
  ClassWriter writer;
  writer.interfaces.push_back(writer.type("java/lang/Runnable"));
  const Blob big = writer.constant({JVM_CONSTANT_Long, u32(0x01234567), u32(0x89abcdef)});
  writer.field(kStatic, "big", "J", {writer.attribute("ConstantValue", big)});
  const Blob lines = writer.attribute("LineNumberTable", table({{u16(0), u16(7)}}));
  writer.method(0, "run", "()V", {writer.code({{JVM_OPC_nop, JVM_OPC_return}, {}, {}, 2, 3, {lines}})});
  writer.attributes.push_back(writer.attribute("SourceFile", writer.utf8("C.java")));
  return writer.bytes();
}

TEST(Parser, ReadsAClassInPlace) {
  const Blob bytes = sample();
  ClassFile file;
  ASSERT_FALSE(parse_class_file(bytes, {}, file));
  EXPECT_EQ(file.name, "p/C");
  EXPECT_EQ(file.super_name, "q/Super");
  EXPECT_EQ(file.interface_names, std::vector<std::string_view>{"java/lang/Runnable"});
  EXPECT_EQ(file.fields.at(0).descriptor, "J");
  EXPECT_EQ(file.constants().number_bits(7), 0x0123456789abcdefU);
  EXPECT_EQ(file.constants().tag(8), 0);
  const ParsedMethod& run = file.methods.at(0);
  EXPECT_EQ(run.max_stack, 2);
  EXPECT_EQ(run.max_locals, 3);
  ASSERT_EQ(run.code.size(), 2U);
  EXPECT_TRUE(run.code.data() > bytes.data() && run.code.data() < bytes.data() + bytes.size());
}

TEST(Parser, RefusesEveryTruncationAndAnyExcess) {
  Blob bytes = sample();
  for (const bool is_trusted : {false, true}) {
    for (Blob cut = bytes; !cut.empty();) {
      cut.pop_back();
      EXPECT_EQ(outcome(cut, is_trusted), "ClassFormatError: Truncated class file") << cut.size();
    }
  }
  bytes.push_back(0);
  EXPECT_EQ(outcome(bytes), "ClassFormatError: Extra bytes at the end of class file p/C");
}

TEST(Parser, KnowsWhichVersionsItCanRun) {
  const auto accepts = [](int major, int minor, bool allow_preview) {
    ClassWriter writer;
    writer.major_version = major;
    writer.minor_version = minor;
    ClassFile file;
    const auto error = parse_class_file(writer.bytes(), {"", false, allow_preview}, file);
    EXPECT_TRUE(!error || error->error_class == "java/lang/UnsupportedClassVersionError");
    return !error;
  };
  EXPECT_TRUE(accepts(45, 3, false) && accepts(55, 9, false) && accepts(61, 0, false) && accepts(61, 65535, true));
  EXPECT_FALSE(accepts(44, 0, false) || accepts(62, 0, false) || accepts(56, 1, false));
  EXPECT_FALSE(accepts(61, 65535, false) || accepts(60, 65535, true));
}

struct Fault {
  std::string_view message;
  void (*plant)(ClassWriter& w);
};

void add_method(ClassWriter& writer, const Code& code) { writer.method(kStatic, "m", "(J)V", {writer.code(code)}); }

const Fault kFaults[] = {
    {"Unknown constant tag 2", [](ClassWriter& w) { w.constant({2, u16(0)}); }},
    {"Unknown constant tag 19", [](ClassWriter& w) { w.constant({JVM_CONSTANT_Module, w.utf8("m")}); }},
    {"Illegal UTF8", [](ClassWriter& w) { w.utf8("\xc1\x81"); }},
    {"Invalid constant pool index 999", [](ClassWriter& w) { w.constant({JVM_CONSTANT_String, u16(999)}); }},
    {"Illegal class name", [](ClassWriter& w) { w.type("a//b"); }},
    {"more than 255 dimensions", [](ClassWriter& w) { w.type(std::string(256, '[') + "I"); }},
    {"has illegal signature", [](ClassWriter& w) { w.reference(JVM_CONSTANT_Fieldref, "A", "f", "()V"); }},
    {"has illegal signature", [](ClassWriter& w) { w.reference(JVM_CONSTANT_Methodref, "A", "m", "I"); }},
    {"has illegal signature", [](ClassWriter& w) { w.reference(JVM_CONSTANT_Methodref, "A", "<init>", "()I"); }},
    {"Bad method name", [](ClassWriter& w) { w.reference(JVM_CONSTANT_Methodref, "A", "<clinit>", "()V"); }},
    {"Bad method handle kind", [](ClassWriter& w) { w.constant({JVM_CONSTANT_MethodHandle, 10, u16(1)}); }},
    {"Bad constructor name",
     [](ClassWriter& w) {
       w.constant(
           {JVM_CONSTANT_MethodHandle, JVM_REF_newInvokeSpecial, w.reference(JVM_CONSTANT_Methodref, "A", "m", "()V")});
     }},
    {"Missing BootstrapMethods", [](ClassWriter& w) { w.reference(JVM_CONSTANT_InvokeDynamic, "A", "m", "()V"); }},
    {"Illegal class modifiers", [](ClassWriter& w) { w.access_flags = JVM_ACC_FINAL | JVM_ACC_ABSTRACT; }},
    {"Interfaces must have java.lang.Object", [](ClassWriter& w) { w.access_flags = kInterface; }},
    {"Invalid superclass index 0", [](ClassWriter& w) { w.super_class = u16(0); }},
    {"Bad superclass name", [](ClassWriter& w) { w.super_class = w.type("[I"); }},
    {"Duplicate interface", [](ClassWriter& w) { w.interfaces = {w.type("I"), w.type("I")}; }},
    {"Illegal field modifiers", [](ClassWriter& w) { w.field(JVM_ACC_FINAL | JVM_ACC_VOLATILE, "f", "I"); }},
    {"Illegal field name", [](ClassWriter& w) { w.field(0, "a.b", "I"); }},
    {"Duplicate field", [](ClassWriter& w) { w.field(0, "f", "I"), w.field(kStatic, "f", "I"); }},
    {"Inconsistent constant value",
     [](ClassWriter& w) { w.field(kStatic, "f", "I", {w.attribute("ConstantValue", w.utf8("1"))}); }},
    {"has illegal modifiers", [](ClassWriter& w) { w.method(JVM_ACC_ABSTRACT | JVM_ACC_PRIVATE, "m", "()V"); }},
    {"has illegal modifiers", [](ClassWriter& w) { w.method(kStatic, "<init>", "()V"); }},
    {"<clinit> is not static", [](ClassWriter& w) { w.method(0, "<clinit>", "()V"); }},
    {"Too many arguments", [](ClassWriter& w) { w.method(JVM_ACC_NATIVE, "m", "(" + std::string(255, 'I') + ")V"); }},
    {"Absent Code", [](ClassWriter& w) { w.method(0, "m", "()V"); }},
    {"Code attribute in native", [](ClassWriter& w) { w.method(JVM_ACC_NATIVE, "m", "()V", {w.code({0})}); }},
    {"Invalid method Code length 0", [](ClassWriter& w) { add_method(w, {}); }},
    {"Arguments can't fit", [](ClassWriter& w) { add_method(w, {0, {}, {}, 0, 1}); }},
    {"Illegal exception table range",
     [](ClassWriter& w) { add_method(w, {0, {}, {{u16(0), u16(2), u16(0), u16(0)}}}); }},
    {"Catch type", [](ClassWriter& w) { add_method(w, {0, {}, {{u16(0), u16(1), u16(0), w.utf8("E")}}}); }},
    {"Invalid pc in LineNumberTable",
     [](ClassWriter& w) { add_method(w, {0, {}, {}, 0, 2, {w.attribute("LineNumberTable", table({u32(0x10001)}))}}); }},
    {"Invalid index 1 in LocalVariableTable",
     [](ClassWriter& w) {
       const Blob variable{u16(0), u16(1), w.utf8("v"), w.utf8("J"), u16(1)};
       add_method(w, {0, {}, {}, 0, 2, {w.attribute("LocalVariableTable", table({variable}))}});
     }},
    {"Multiple 'SourceFile'", [](ClassWriter& w) { w.attributes.assign(2, w.attribute("SourceFile", w.utf8("C"))); }},
    {"Wrong NestMembers attribute length", [](ClassWriter& w) { w.attributes = {w.attribute("NestMembers", u16(1))}; }},
    {"Conflicting NestMembers and NestHost",
     [](ClassWriter& w) { w.attributes = {w.attribute("NestMembers", u16(0)), w.attribute("NestHost", w.type("H"))}; }},
};

TEST(Parser, NamesEachFault) {
  for (const Fault& fault : kFaults) {
    ClassWriter writer;
    fault.plant(writer);
    const std::string found = outcome(writer.bytes());
    EXPECT_TRUE(found.starts_with("ClassFormatError: ") && found.contains(fault.message))
        << "expected " << fault.message << ", found " << found;
  }
}

TEST(Parser, SkipsAnAttributeNewerThanItsClassFile) {
  ClassWriter writer;
  writer.attributes = {writer.attribute("NestHost", 0)};
  EXPECT_NE(outcome(writer.bytes()), "ok");
  writer.major_version = 54;
  EXPECT_EQ(outcome(writer.bytes()), "ok");
}

TEST(Parser, FindsAnnotationsPastNestedValues) {
  ClassWriter writer;
  const Blob name = writer.utf8("value");
  const Blob nested{'@', writer.utf8("LInner;"), table({{name, 'e', name, name}})};
  const Blob first{writer.utf8("LFirst;"), table({{name, '[', table({nested, {'I', name}})}})};
  writer.attributes = {
      writer.attribute("RuntimeVisibleAnnotations", table({first, {writer.utf8("LSecond;"), u16(0)}}))};
  const Blob bytes = writer.bytes();
  ClassFile file;
  ASSERT_FALSE(parse_class_file(bytes, {}, file));
  std::string found;
  for_each_annotation(file.constants(), file.annotations, [&](std::string_view type) { found += type; });
  EXPECT_EQ(found, "LFirst;LSecond;");
}

TEST(Names, FollowTheGrammar) {
  EXPECT_EQ(parameter_slots("(IJ[DLa/b;)V"), 5);
  for (const char* bad : {"", "(", "()", "(V)V", "(L;)V", "(La)V", "()VV", "([)V", "(La.b;)V"}) {
    EXPECT_EQ(parameter_slots(bad), -1) << bad;
  }
  EXPECT_TRUE(is_modified_utf8("a\xc0\x80\xc3\xa9\xed\xa0\x80", false));
  for (const char* bad : {"\x80", "\xc3", "\xe0\x80\x80", "\xf0\x9f\x98\x80"})
    EXPECT_FALSE(is_modified_utf8(bad, false));
  EXPECT_FALSE(is_modified_utf8(std::string_view("\0", 1), true));
  EXPECT_EQ(source_method("p.C", "m", "([[ILa/B;)[J"), "long[] p.C.m(int[][], a.B)");
}

}  // namespace
}  // namespace winnow::vm
