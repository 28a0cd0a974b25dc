#include "vm/classfile/verifier/verifier.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/unit/vm/classfile/class_writer.h"

#define OP(name) JVM_OPC_##name

namespace winnow::vm {
namespace {

// p/C extends q/Super, whose members that start with "guarded" are protected. Missing cannot be loaded.
class Hierarchy final : public ClassHierarchy {
 public:
  std::optional<bool> is_interface(std::string_view name) override {
    return name == "Missing" ? std::nullopt : std::optional(name == "Interface");
  }
  std::optional<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    return (name == "p/C" && ancestor == "q/Super") || (name == "Failure" && ancestor == "java/lang/Throwable");
  }
  bool is_protected_elsewhere(std::string_view class_name, const MemberReference& member) override {
    return class_name == "q/Super" && member.name.starts_with("guarded");
  }
};

class Verifier : public testing::Test {
 protected:
  // The first line of the message, or "ok". The method is static unless it is a constructor.
  std::string check(std::string_view descriptor, const Code& code, std::string_view name = "m") const {
    ClassWriter copy = writer;
    copy.method(name == "<init>" ? 0 : JVM_ACC_STATIC, name, descriptor, {copy.code(code)});
    const Blob bytes = copy.bytes();
    ClassFile file;
    Hierarchy hierarchy;
    std::optional<ClassFileError> error = parse_class_file(bytes, {}, file);
    if (!error) error = type_check(file, own_name, hierarchy);
    if (error && error->error_class.empty()) return "no answer";
    return error ? error->message.substr(0, error->message.find('\n')) : "ok";
  }
  std::string returns(std::string_view from, std::string_view to) const {
    return check("(" + std::string(from) + ")" + std::string(to), {{OP(aload_0), OP(areturn)}});
  }
  Blob method(std::string_view holder, std::string_view name, std::string_view descriptor) {
    return writer.reference(JVM_CONSTANT_Methodref, holder, name, descriptor);
  }
  Blob field(std::string_view holder, std::string_view name) {
    return writer.reference(JVM_CONSTANT_Fieldref, holder, name, "I");
  }
  static Blob full_frame(int delta, const std::vector<Blob>& locals, const std::vector<Blob>& stack) {
    return {255, u16(delta), table(locals), table(stack)};
  }

  ClassWriter writer;
  std::string_view own_name = "p/C";
};

constexpr std::string_view kBadOperand = "Bad type on operand stack";

TEST_F(Verifier, ChecksTheOperandStack) {
  EXPECT_EQ(check("(JI)J", {{OP(lload_0), OP(iload_2), OP(lshl), OP(lreturn)}}), "ok");
  EXPECT_EQ(check("()V", {{OP(iconst_0), OP(fconst_0), OP(iadd)}}), kBadOperand);
  EXPECT_EQ(check("()V", {{OP(iconst_0), OP(iconst_0), OP(lneg)}}), kBadOperand);
  EXPECT_EQ(check("()V", {OP(pop)}), "Operand stack underflow");
  EXPECT_EQ(check("()V", {{OP(lconst_0), OP(dup2), OP(iconst_0)}}), "Operand stack overflow");
}

TEST_F(Verifier, NeverSplitsALong) {
  for (const int shuffle : {OP(pop), OP(dup), OP(dup_x1), OP(dup_x2), OP(swap)}) {
    EXPECT_EQ(check("()V", {{OP(iconst_0), OP(lconst_0), shuffle}}), kBadOperand) << shuffle;
  }
  for (const int shuffle : {OP(pop2), OP(dup2), OP(dup_x1), OP(swap)}) {
    EXPECT_EQ(check("()V", {{OP(lconst_0), OP(iconst_0), shuffle}}), kBadOperand) << shuffle;
  }
  EXPECT_EQ(check("()J", {{OP(lconst_0), OP(iconst_0), OP(dup_x2), OP(pop), OP(lreturn)}}), "ok");
  EXPECT_EQ(check("(J)J", {{OP(iconst_0), OP(istore_1), OP(lload_0)}}), "Bad local variable type");
  EXPECT_EQ(check("(J)I", {{OP(iconst_0), OP(istore_0), OP(iload_1)}}), "Bad local variable type");
  EXPECT_EQ(check("()V", {{OP(lconst_0), OP(lstore_3)}}), "Local variable table overflow");
}

TEST_F(Verifier, ChecksInstructionsAndTheirOperands) {
  EXPECT_EQ(check("()V", {203}), "Bad instruction");
  EXPECT_EQ(check("()V", {{OP(sipush), 0}}), "Bad instruction");
  EXPECT_EQ(check("()V", {{OP(jsr), u16(0)}}), "Bad instruction: a8");
  EXPECT_EQ(check("()V", {{OP(wide), OP(iload_0), u16(0)}}), "Bad wide instruction");
  EXPECT_EQ(check("()V", {{OP(wide), OP(iinc), u16(4), u16(1)}}), "Illegal local variable number");
  EXPECT_EQ(check("()V", {{OP(iconst_0), OP(newarray), 3}}), "Illegal newarray instruction");
  EXPECT_EQ(check("()V", {{OP(ldc_w), u16(999)}}), "Illegal constant pool index 999 in class p.C");
  EXPECT_EQ(check("()V", {{OP(ldc2_w), writer.this_class}}), "Illegal type at constant pool entry 2 in class p.C");
  EXPECT_EQ(check("()V", {{OP(new), writer.type("[I")}}), "Illegal new instruction");
  EXPECT_EQ(check("()V", {{OP(multianewarray), writer.type("[I"), 2}}),
            "Illegal dimension in multianewarray instruction: 2");
  const Blob run = writer.reference(JVM_CONSTANT_InterfaceMethodref, "Interface", "run", "(J)V");
  EXPECT_EQ(check("()V", {{OP(invokeinterface), run, 2, 0}}), "Inconsistent args count operand in invokeinterface");
  const Blob unsorted{OP(iconst_0), OP(lookupswitch), 0,      0,       u32(27),   u32(2),
                      u32(5),       u32(27),          u32(5), u32(27), OP(return)};
  EXPECT_EQ(check("()V", {unsorted, {28}}), "Bad lookupswitch instruction");
}

TEST_F(Verifier, ChecksArrays) {
  EXPECT_EQ(check("([Z)I", {{OP(aload_0), OP(iconst_0), OP(baload), OP(ireturn)}}), "ok");
  EXPECT_EQ(check("([[I)[I", {{OP(aload_0), OP(iconst_0), OP(aaload), OP(areturn)}}), "ok");
  EXPECT_EQ(check("([I)V", {{OP(aload_0), OP(iconst_0), OP(aaload)}}), "Bad type on operand stack in aaload");
  EXPECT_EQ(check("([D)V", {{OP(aload_0), OP(iconst_0), OP(lconst_0), OP(lastore)}}),
            "Bad type on operand stack in lastore");
  EXPECT_EQ(check("(LA;)V", {{OP(aload_0), OP(arraylength)}}), "Bad type on operand stack in arraylength");
}

TEST_F(Verifier, FollowsTheLattice) {
  EXPECT_EQ(returns("Lp/C;", "Lq/Super;"), "ok");
  EXPECT_EQ(returns("[Lp/C;", "[Lq/Super;"), "ok");
  EXPECT_EQ(returns("LA;", "LInterface;"), "ok");
  EXPECT_EQ(returns("[[I", "[Ljava/lang/Cloneable;"), "ok");
  EXPECT_EQ(returns("LMissing;", "Ljava/lang/Object;"), "ok");
  EXPECT_EQ(returns("LA;", "LMissing;"), "no answer");
  EXPECT_EQ(returns("Lq/Super;", "Lp/C;"), "Bad return type");
  EXPECT_EQ(returns("[I", "LInterface;"), "Bad return type");
  EXPECT_EQ(returns("[I", "[Ljava/lang/Object;"), "Bad return type");
  EXPECT_EQ(returns("[B", "[Z"), "Bad return type");
}

TEST_F(Verifier, HoldsControlFlowToTheStackMap) {
  const Blob skip{OP(iload_0), OP(ifeq), u16(5), OP(fconst_0), OP(fstore_0), OP(return)};
  EXPECT_EQ(check("(I)V", {skip, {{250, u16(6)}}}), "ok");
  EXPECT_EQ(check("(I)V", {skip}), "Expecting a stackmap frame at branch target 6");
  EXPECT_EQ(check("(I)V", {skip, {6}}), "Instruction type does not match stack map");
  EXPECT_EQ(check("(I)V", {skip, {full_frame(6, {JVM_ITEM_Float}, {})}}),
            "Inconsistent stackmap frames at branch target 6");
  EXPECT_EQ(check("(I)V", {skip, {2}}), "StackMapTable error: bad offset");
  EXPECT_EQ(check("(I)V", {skip, {{249, u16(6)}}}), "StackMapTable format error: bad type array size");
  EXPECT_EQ(check("(I)V", {skip, {200}}), "StackMapTable format error: reserved frame type");
  EXPECT_EQ(check("()V", {{OP(return), OP(return)}}), "Expecting a stack map frame");
  EXPECT_EQ(check("()V", {OP(nop)}), "Control flow falls through code end");
}

TEST_F(Verifier, ChecksAHandlerAgainstEveryStateThatItCovers) {
  const Blob code{OP(fconst_0), OP(fstore_0), OP(return), OP(athrow)};
  const Blob failure = writer.type("Failure");
  const auto covering = [&](int end, const Blob& caught) {
    return check("(I)V", {code, {{64 + 3, JVM_ITEM_Object, failure}}, {{u16(0), u16(end), u16(3), caught}}});
  };
  EXPECT_EQ(covering(2, failure), "ok");
  EXPECT_EQ(covering(3, failure), "Stack map does not match the one at exception handler 3");
  EXPECT_EQ(covering(2, writer.this_class), "Catch type is not a subclass of Throwable in exception handler 3");
}

TEST_F(Verifier, TracksUninitializedObjects) {
  const Blob create{OP(new), writer.type("A"), OP(dup)};
  const Blob construct{OP(invokespecial), method("A", "<init>", "()V")};
  EXPECT_EQ(check("()LA;", {{create, construct, OP(areturn)}}), "ok");
  EXPECT_EQ(check("()LA;", {{create, OP(areturn)}}), "Bad return type");
  EXPECT_EQ(check("()V", {{create, construct, construct}}), "Bad operand type when invoking <init>");
  EXPECT_EQ(check("()V", {{create, OP(invokespecial), method("B", "<init>", "()V")}}), "Call to wrong <init> method");
  EXPECT_EQ(check("()V", {{create, OP(invokevirtual), method("A", "<init>", "()V")}}),
            "Illegal call to internal method");
}

TEST_F(Verifier, MakesAConstructorCallAnother) {
  writer.field(0, "own", "I");
  const auto calling = [&](std::string_view holder) {
    return Blob{OP(aload_0), OP(invokespecial), method(holder, "<init>", "()V"), OP(return)};
  };
  const auto setting = [&](std::string_view name) {
    return Blob{OP(aload_0), OP(iconst_0), OP(putfield), field("p/C", name)};
  };
  EXPECT_EQ(check("()V", {{setting("own"), calling("q/Super")}}, "<init>"), "ok");
  EXPECT_EQ(check("()V", {{setting("inherited"), calling("q/Super")}}, "<init>"), kBadOperand);
  EXPECT_EQ(check("()V", {calling("A")}, "<init>"), "Bad <init> method call");
  EXPECT_EQ(check("()V", {OP(return)}, "<init>"), "Constructor must call super() or this() before return");
  // Neither a frame that forgets `this`, nor a handler around the call, gets past that rule.
  EXPECT_EQ(check("()V", {{OP(nop), OP(return)}, {full_frame(1, {}, {})}}, "<init>"),
            "Instruction type does not match stack map");
  const Blob caught{JVM_ITEM_Object, writer.type("java/lang/Throwable")};
  for (const int local : {JVM_ITEM_UninitializedThis, JVM_ITEM_Top}) {
    const Code code{
        {calling("q/Super"), OP(athrow)}, {full_frame(5, {local}, {caught})}, {{u16(1), u16(4), u16(5), u16(0)}}};
    EXPECT_EQ(check("()V", code, "<init>"), "Stack map does not match the one at exception handler 5");
  }
}

TEST_F(Verifier, GuardsProtectedMembersAndSuperCalls) {
  const Blob read{OP(aload_0), OP(getfield), field("q/Super", "guarded"), OP(ireturn)};
  EXPECT_EQ(check("(Lp/C;)I", {read}), "ok");
  EXPECT_EQ(check("(Lq/Super;)I", {read}), "Bad access to protected data in getfield");
  EXPECT_EQ(check("(Lq/Super;)V", {{OP(aload_0), OP(invokespecial), method("q/Super", "m", "()V")}}), kBadOperand);
  EXPECT_EQ(check("(Lp/C;)V", {{OP(aload_0), OP(invokespecial), method("A", "m", "()V")}}),
            "Bad invokespecial instruction: current class isn't assignable to reference class.");
}

TEST_F(Verifier, TellsAHiddenClassFromTheClassWhoseNameItBorrows) {
  const Code cast{{OP(aconst_null), OP(checkcast), writer.this_class, OP(areturn)}};
  EXPECT_EQ(check("()Lp/C;", cast), "ok");
  own_name = "p/C+0x1000";
  EXPECT_EQ(check("()Lp/C;", cast), "Bad return type");
}

}  // namespace
}  // namespace winnow::vm
