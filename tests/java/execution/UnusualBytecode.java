// winnow-flags: -XX:-BackgroundCompilation
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Shapes of code that javac never emits. Each is the body of `static Object run(int)`. The word "gc" collects now and
 * then, so a stack map that is wrong at that point loses an object.
 */
public class UnusualBytecode implements Opcodes {
  public static int calls;
  public static boolean flag;
  public static byte small;
  public static Object held;

  public static class Box {
    final int value;

    public Box(int value) {
      this.value = value;
    }

    @Override
    public String toString() {
      return "box " + value;
    }
  }

  public static void gc() {
    if (++calls % 290 == 0) System.gc();
  }

  public static Object box(int value) {
    return new Box(value);
  }

  public static Object join(Object first, Object second) {
    return first + ", " + second;
  }

  public static Object text(long value) {
    return Long.toString(value);
  }

  static void emit(MethodVisitor code, String[] words, Map<String, Label> labels) throws ReflectiveOperationException {
    Label[] named = new Label[words.length];
    for (int i = 1; i < words.length; i++) named[i] = labels.computeIfAbsent(words[i], name -> new Label());
    switch (words[0]) {
      case ":" -> code.visitLabel(named[1]);
      case "try" -> code.visitTryCatchBlock(named[1], named[2], named[3], words.length > 4 ? words[4] : null);
      case "gc" -> call(code, "gc", "()V");
      case "box" -> call(code, "box", "(I)Ljava/lang/Object;");
      case "join" -> call(code, "join", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
      case "text" -> call(code, "text", "(J)Ljava/lang/Object;");
      case "call" -> code.visitMethodInsn(INVOKESTATIC, "Main", words[1], "(I)" + words[1], false);
      case "new" -> code.visitTypeInsn(NEW, "UnusualBytecode$Box");
      case "init" -> code.visitMethodInsn(INVOKESPECIAL, "UnusualBytecode$Box", "<init>", "(I)V", false);
      case "int" -> code.visitLdcInsn(Integer.valueOf(words[1]));
      case "long" -> code.visitLdcInsn(Long.valueOf(words[1]));
      case "iinc" -> code.visitIincInsn(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
      case "newarray" -> code.visitIntInsn(NEWARRAY, Integer.parseInt(words[1]));
      case "multianewarray" -> code.visitMultiANewArrayInsn(words[1], Integer.parseInt(words[2]));
      case "lookupswitch" -> code.visitLookupSwitchInsn(named[1], new int[0], new Label[0]);
      case "nops" -> {
        for (int i = Integer.parseInt(words[1]); i > 0; i--) code.visitInsn(NOP);
      }
      default -> {
        int opcode = Opcodes.class.getField(words[0].toUpperCase()).getInt(null);
        if (words.length == 1) code.visitInsn(opcode);
        else if (words.length == 3) code.visitFieldInsn(opcode, "UnusualBytecode", words[1], words[2]);
        else if (Character.isDigit(words[1].charAt(0))) code.visitVarInsn(opcode, Integer.parseInt(words[1]));
        else code.visitJumpInsn(opcode, named[1]);
      }
    }
  }

  static void call(MethodVisitor code, String name, String descriptor) {
    code.visitMethodInsn(INVOKESTATIC, "UnusualBytecode", name, descriptor, false);
  }

  static void add(ClassWriter writer, String name, String descriptor, String body) throws ReflectiveOperationException {
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
    Map<String, Label> labels = new HashMap<>();
    for (String instruction : body.split("; ")) emit(code, instruction.split(" "), labels);
    code.visitMaxs(12, 400);
  }

  static void show(String title, String body) throws ReflectiveOperationException {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V1_5, ACC_PUBLIC, "Main", null, "java/lang/Object", null);
    add(writer, "run", "(I)Ljava/lang/Object;", body);
    for (String type : "Z B C S".split(" ")) add(writer, type, "(I)" + type, "iload 0; ireturn");
    Method run = new Forge().define("Main", writer.toByteArray()).getMethod("run", int.class);
    int[] argument = {0};
    Hot.show(title, () -> {
      try {
        return run.invoke(null, argument[0]++ % 3);
      } catch (InvocationTargetException e) {
        return e.getCause().getClass();
      }
    });
  }

  public static void main(String[] args) throws Exception {
    String a = "int 1; box; ";
    String b = "int 2; box; ";
    String c = "int 3; box; ";
    String d = "iload 0; box; ";
    String wide = "long 5000000000; ";
    show("swap", a + d + "swap; gc; join; areturn");
    show("dup_x1", a + d + "dup_x1; gc; join; join; areturn");
    show("dup_x2", a + b + d + "dup_x2; gc; join; join; join; areturn");
    show("dup_x2 past a long", wide + d + "dup_x2; gc; pop; text; join; areturn");
    show("dup2", a + d + "dup2; gc; join; join; join; areturn");
    show("dup2_x1", a + b + d + "dup2_x1; gc; join; join; join; join; areturn");
    show("dup2_x1 of a long", d + wide + "dup2_x1; gc; text; join; astore 1; text; aload 1; join; areturn");
    show("dup2_x2", a + b + c + d + "dup2_x2; gc; join; join; join; join; join; areturn");
    show("dup2_x2 of a long", a + d + wide + "dup2_x2; gc; text; join; join; astore 1; text; aload 1; join; areturn");
    show("dup2_x2 past a long", wide + a + d + "dup2_x2; gc; join; astore 1; text; join; join; aload 1; join; areturn");
    show("dup2_x2 of two longs", wide + "iload 0; i2l; dup2_x2; gc; lsub; lmul; text; areturn");
    show("pop2", a + b + d + "pop2; " + wide + "pop2; gc; areturn");
    show("a local changes under its copy on the stack",
        d + "astore 1; aload 1; iload 0; " + a + "astore 1; iinc 0 5; gc; box; join; aload 1; join; areturn");
    show("locals swapped through the stack",
        a + "astore 1; " + d + "astore 2; : top; aload 1; aload 2; astore 1; astore 2; gc; "
        + "iinc 0 -1; iload 0; ifge top; aload 1; aload 2; join; areturn");
    show("half a long overwritten", wide + "lstore 1; " + d + "astore 2; gc; aload 2; areturn");
    show("a slot that is an int on one path",
        "iload 0; ifeq other; " + a + "astore 1; goto end; : other; int 305419897; "
        + "istore 1; : end; gc; " + d + "areturn");
    show("wide", d + "astore 300; " + wide
        + "lstore 301; iload 0; istore 399; iinc 399 -30000; gc; aload 300; lload 301; "
        + "iload 399; i2l; ladd; text; join; areturn");
    show("goto_w and jsr_w",
        d + "goto far; : back; areturn; : sub; astore 300; gc; ret 300; nops 33000; : far; jsr sub; goto back");

    show("a loop with operands pending", a + wide + d + "int 40; istore 1; : top; gc; iinc 1 -1; iload 1; ifgt top; "
        + "astore 2; text; join; aload 2; join; areturn");
    show("a long loop that keeps its state on the stack",
        d + "lconst_0; int 3000; : top; dup_x2; i2l; ladd; dup2_x1; pop2; "
        + "iconst_1; isub; dup; ifgt top; pop; gc; text; join; areturn");
    show("a loop with two entries",
        d + "int 3000; istore 1; iload 0; ifeq middle; : top; iinc 0 3; : middle; iinc 1 -1; "
        + "iload 1; ifgt top; gc; iload 0; box; join; areturn");
    show("a loop at the first instruction", ": top; iinc 0 7; iload 0; int 5000; if_icmplt top; " + d + "areturn");
    show("an unconstructed object on the stack",
        "new; dup; gc; iload 0; ifeq zero; int 7; goto make; : zero; int 8; : make; "
        + "init; gc; areturn");
    show("an unconstructed object in locals",
        "new; astore 1; aload 1; astore 2; gc; aload 1; iload 0; init; gc; aload 2; areturn");
    show("an object that is never constructed", "new; gc; pop; " + d + "areturn");

    show("a subroutine over slots of two types",
        a + "astore 1; jsr sub; aload 1; int 305419897; istore 1; astore 3; jsr sub; "
        + "aload 3; iload 1; box; join; areturn; : sub; astore 2; gc; ret 2");
    show("a return address on the stack",
        d + "jsr sub; areturn; : sub; gc; swap; " + a + "join; swap; astore 1; ret 1");
    show("nested subroutines",
        d + "astore 3; jsr outer; jsr outer; aload 3; areturn; : outer; astore 1; jsr inner; jsr inner; "
        + "ret 1; : inner; astore 2; aload 3; " + a + "join; astore 3; gc; ret 2");
    show("a return from two levels",
        "jsr outer; " + d + "areturn; : outer; astore 1; jsr inner; " + a + "areturn; : inner; pop; ret 1");
    show("a subroutine left by a jump",
        ": top; jsr sub; " + a + "areturn; : sub; astore 1; iinc 0 -1; iload 0; ifgt out; ret 1; "
        + ": out; gc; " + b + "areturn");
    show("a subroutine that catches",
        "try from to handler; jsr sub; jsr sub; " + d + "areturn; : sub; astore 1; : from; int 6; iload 0; "
        + "idiv; istore 0; : to; ret 1; : handler; gc; pop; iinc 0 2; goto to");

    show("a handler that code falls into",
        "try from to handler; : from; int 1; iload 0; idiv; pop; aconst_null; : to; : handler; gc; "
        + "ifnull fell; " + a + "areturn; : fell; " + b + "areturn");
    show("a handler that covers itself",
        "try handler to handler; aconst_null; : handler; pop; gc; iinc 0 1; iload 0; int 4; idiv; "
        + "int 1; swap; idiv; : to; " + d + "areturn");
    show("a throw drops pending operands",
        "try from to handler; " + d + "astore 1; : from; " + a + wide + "aconst_null; athrow; : to; "
        + ": handler; gc; pop; aload 1; areturn");
    show("an empty switch", "iload 0; lookupswitch only; : only; " + d + "areturn");
    show("unreachable code", d + "areturn; iconst_0; athrow");

    show("locks released out of order",
        a + "astore 1; " + d + "astore 2; aload 1; monitorenter; aload 2; monitorenter; aload 1; "
        + "monitorexit; gc; aload 2; monitorexit; aload 2; areturn");
    show("a lock that is not held", d + "dup; monitorexit; areturn");
    show("a lock taken in a loop",
        d + "astore 1; int 500; istore 2; : up; aload 1; monitorenter; iinc 2 -1; iload 2; ifgt up; gc; "
        + ": down; aload 1; monitorexit; iinc 2 1; iload 2; int 500; if_icmplt down; aload 1; areturn");

    show("a return with a lock held", d + "dup; monitorenter; gc; areturn");
    show("a return that may hold a lock", d + "iload 0; ifeq out; dup; monitorenter; : out; gc; areturn");
    show("a throw with a lock held", d + "dup; monitorenter; int 1; iload 0; idiv; pop; dup; monitorexit; areturn");
    show("one unlock too many", d + "dup; monitorenter; dup; monitorexit; dup; monitorexit; areturn");
    Object held = UnusualBytecode.held = new Object();
    synchronized (held) {
      show("the caller's lock", "getstatic held Ljava/lang/Object;; monitorexit; " + d + "areturn");
      String callers = "getstatic held Ljava/lang/Object;; ";
      show("the caller's lock for its own", d + "monitorenter; " + callers + "monitorexit; " + d + "areturn");
      show("the caller's lock in the local of its own",
          d + "astore 1; aload 1; monitorenter; iload 0; ifeq out; " + callers + "astore 1; : out; aload 1; monitorexit; "
          + "aload 1; areturn");
      System.out.println("the caller still holds it: " + Thread.holdsLock(held));
    }

    String big = "iload 0; int 98687; iadd; ";
    for (String type : "Z B C S".split(" ")) show("a wide value returned as " + type,
        big + "call " + type + "; box; areturn");
    show("a wide value in a boolean", big + "putstatic flag Z; getstatic flag Z; box; areturn");
    show("a wide value in a byte", big + "putstatic small B; getstatic small B; box; areturn");
    for (int type : new int[] {T_BOOLEAN, T_BYTE}) {
      show("bastore into type " + type,
          "int 1; newarray " + type + "; dup; iconst_0; " + big + "bastore; iconst_0; baload; box; areturn");
    }
    show("some of the dimensions",
        "int 2; iload 0; multianewarray [[[I 2; iconst_1; aaload; arraylength; box; areturn");
    show("a negative length behind a zero", "iconst_0; iload 0; ineg; multianewarray [[J 2; arraylength; box; areturn");
  }
}
