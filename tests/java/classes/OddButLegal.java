import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Code that verifies, though no compiler would write it. */
public class OddButLegal implements Opcodes {
  /** The method takes an int and returns an int. */
  static void run(String title, int maxLocals, Consumer<MethodVisitor> code) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V11, ACC_PUBLIC, "Odd", null, "java/lang/Object", null);
    MethodVisitor method = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "(I)I", null, null);
    code.accept(method);
    method.visitMaxs(8, maxLocals);
    Class<?> type = new Forge().define("Odd", writer.toByteArray());
    for (int argument : new int[] {0, 1})
      Forge.show(title, () -> type.getMethod("run", int.class).invoke(null, argument));
  }

  /** Two paths leave different things on the stack, which the frame calls top. */
  static void merge(String title, int[] first, int[] second, int words) {
    run(title, 1, code -> {
      Label other = new Label();
      Label join = new Label();
      code.visitVarInsn(ILOAD, 0);
      code.visitJumpInsn(IFEQ, other);
      for (int opcode : first) code.visitInsn(opcode);
      code.visitJumpInsn(GOTO, join);
      code.visitLabel(other);
      code.visitFrame(F_SAME, 0, null, 0, null);
      for (int opcode : second) code.visitInsn(opcode);
      code.visitLabel(join);
      code.visitFrame(F_FULL, 1, new Object[] {INTEGER}, words, new Object[] {TOP, TOP});
      code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
      code.visitVarInsn(ILOAD, 0);
      code.visitInsn(IRETURN);
    });
  }

  static void old(String title, String code) {
    Forge.show(title, () -> new Forge().add("public class Main", "version 49", "new",
        "public static run ()Ljava/lang/Object;: " + code).run());
  }

  public static void main(String[] args) {
    merge("int or reference", new int[] {ICONST_5}, new int[] {ACONST_NULL}, 1);
    merge("reference or int", new int[] {ACONST_NULL}, new int[] {ICONST_5}, 1);
    merge("long or two ints", new int[] {LCONST_1}, new int[] {ICONST_1, ICONST_2}, 2);
    merge("two ints or double", new int[] {ICONST_1, ACONST_NULL}, new int[] {DCONST_1}, 2);

    run("last local", 65535, code -> {
      code.visitVarInsn(ILOAD, 0);
      code.visitVarInsn(ISTORE, 65534);
      code.visitIincInsn(65534, -30000);
      code.visitVarInsn(ILOAD, 65534);
      code.visitInsn(IRETURN);
    });
    run("dead code", 1, code -> {
      code.visitVarInsn(ILOAD, 0);
      code.visitInsn(IRETURN);
      code.visitFrame(F_FULL, 0, null, 1, new Object[] {LONG});
      code.visitInsn(L2I);
      code.visitInsn(IRETURN);
    });
    run("falls into a handler", 1, code -> {
      Label start = new Label();
      Label handler = new Label();
      code.visitTryCatchBlock(start, handler, handler, null);
      code.visitLabel(start);
      code.visitInsn(ICONST_1);
      code.visitVarInsn(ILOAD, 0);
      code.visitInsn(IDIV);
      code.visitInsn(POP);
      code.visitInsn(ACONST_NULL);
      code.visitLabel(handler);
      code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
      code.visitTypeInsn(INSTANCEOF, "java/lang/ArithmeticException");
      code.visitInsn(IRETURN);
    });

    String collect = "invokestatic java/lang/System gc ()V; ";
    old("uninitialised in a local",
        "new Main; astore 0; " + collect + "aload 0; invokespecial Main <init> ()V; aload 0; "
            + "instanceof Main; box; areturn");
    old("a local that a subroutine skips", "ldc kept; astore 0; jsr s; aload 0; astore 2; iconst_5; istore 0; jsr s; "
        + "iload 0; pop; aload 2; areturn; label s; astore 1; " + collect + "ret 1");
    old("nested subroutines",
        "iconst_1; istore 0; jsr outer; jsr outer; iload 0; box; areturn; "
            + "label outer; astore 1; jsr inner; jsr inner; ret 1; label inner; astore 2; iload 0; dup; iadd; "
                + "istore 0; ret 2");
    old("a subroutine that never returns", "ldc left; jsr s; aconst_null; areturn; label s; pop; areturn");
    old("returning past a subroutine",
        "jsr outer; ldc back; areturn; label outer; astore 0; jsr inner; aconst_null; areturn; "
            + "label inner; astore 1; ret 0");
  }
}
