import java.lang.invoke.*;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

/** Dynamic constants, call sites and handle constants: their arguments, their caching and their failures. */
public class Bootstraps implements Opcodes {
  static final String PREFIX = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/TypeDescriptor;";
  static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "Bootstraps", "bootstrap",
      PREFIX + "[Ljava/lang/Object;)Ljava/lang/Object;", false);
  public static int runs;

  public static Object bootstrap(MethodHandles.Lookup lookup, String name, TypeDescriptor type,
      Object... arguments) throws Exception {
    runs++;
    Object value = switch (name) {
      case "exception" -> throw new Exception("from the bootstrap method");
      case "error" -> throw new AssertionError("from the bootstrap method");
      case "linkage" -> throw new NoSuchFieldError("from the bootstrap method");
      case "none" -> null;
      case "array" -> new int[] {1, 2};
      case "first" -> arguments[0];
      default -> lookup.lookupClass().getName() + " " + type + Arrays.deepToString(arguments);
    };
    if (type instanceof Class || value == null) return value;
    return new ConstantCallSite(MethodHandles.constant(name.equals("mistyped") ? String.class : Object.class, value));
  }

  static ConstantDynamic dynamic(String name, String type, Object... arguments) {
    return new ConstantDynamic(name, type, BOOTSTRAP, arguments);
  }

  static void show(String title, Consumer<MethodVisitor> body) throws Exception {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(V11, ACC_PUBLIC, "Main", null, "java/lang/Object", null);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", null, null);
    body.accept(code);
    code.visitInsn(ARETURN);
    code.visitMaxs(0, 0);
    Forge forge = new Forge();
    forge.define("Main", writer.toByteArray());
    runs = 0;
    Forge.show(title, () -> forge.call("Main", "run"));
    Forge.show("  again", () -> {
      try {
        return forge.call("Main", "run");
      } catch (Error e) {
        return e.getClass();
      }
    });
    System.out.println("  bootstraps: " + runs);
  }

  static void constant(String title, Object constant) throws Exception {
    show(title, code -> code.visitLdcInsn(constant));
  }

  static void site(String name, Object... arguments) throws Exception {
    show("site " + name, code -> code.visitInvokeDynamicInsn(name, "()Ljava/lang/Object;", BOOTSTRAP, arguments));
  }

  public static void main(String[] args) throws Exception {
    String object = "Ljava/lang/Object;";
    Handle field = new Handle(H_GETSTATIC, "Bootstraps", "runs", "I", false);
    Object[] arguments = {1, 2L, 3f, 4.0, "five", Type.getType("[I"), Type.getMethodType("(J)V"), field,
        dynamic("first", "J", 6)};
    for (String name : new String[] {"plain", "exception", "error", "linkage", "none", "mistyped"}) {
      constant("constant " + name, dynamic(name, object));
      site(name);
    }
    site("arguments", arguments);
    site("loneNull", dynamic("none", object));
    site("loneArray", dynamic("array", object));
    constant("nested", dynamic("outer", object, dynamic("inner", object, 1), dynamic("inner", object, 1)));
    constant("wrong class", dynamic("array", "Ljava/lang/String;"));
    constant("missing class", dynamic("plain", "LAbsent;"));
    for (Object[] primitive : new Object[][] {{"I", -7}, {"J", -7}, {"F", 1.5f}, {"D", 2L}}) {
      show("primitive " + primitive[0], code -> {
        code.visitLdcInsn(dynamic("first", (String) primitive[0], primitive[1]));
        code.visitMethodInsn(INVOKESTATIC, "java/lang/String", "valueOf", "(" + primitive[0] + ")Ljava/lang/String;",
            false);
      });
    }
    show("two sites of one entry", code -> {
      code.visitInvokeDynamicInsn("plain", "()" + object, BOOTSTRAP);
      code.visitInvokeDynamicInsn("plain", "()" + object, BOOTSTRAP);
    });

    constant("type", Type.getMethodType("([ILjava/lang/String;)J"));
    constant("type with a missing class", Type.getMethodType("(LAbsent;)V"));
    constant("type with a closed class", Type.getMethodType("(Ljava/lang/StringLatin1;)V"));
    constant("getter", field);
    constant("constructor", new Handle(H_NEWINVOKESPECIAL, "java/lang/StringBuilder", "<init>", "(I)V", false));
    constant("interface", new Handle(H_INVOKEINTERFACE, "java/util/List", "size", "()I", true));
    constant("polymorphic", new Handle(H_INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", "(I)J", false));
    constant("missing method", new Handle(H_INVOKESTATIC, "Bootstraps", "absent", "()V", false));
    constant("missing field", new Handle(H_PUTFIELD, "Bootstraps", "absent", "I", false));
    constant("wrong kind", new Handle(H_INVOKESTATIC, "java/lang/String", "length", "()I", false));
  }
}
