import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * A class loader for classes that javac would refuse to write, given as assembly text:
 *
 * <pre>
 * forge.add("public class p/A extends B implements I", "static count I", "public run ()V: return", "new");
 * </pre>
 *
 * "new" adds a constructor. "version N", "host C", "member C" and "permits C" set attributes.
 */
class Forge extends ClassLoader {
  interface Action {
    Object run() throws Throwable;
  }

  private static final Map<String, Integer> CONSTANTS = new HashMap<>();

  static {
    for (Field field : Opcodes.class.getFields()) {
      try {
        if (field.get(null) instanceof Integer value) CONSTANTS.put(field.getName(), value);
      } catch (IllegalAccessException impossible) {
        throw new AssertionError(impossible);
      }
    }
  }

  private final Map<String, byte[]> files = new HashMap<>();

  Forge() {
    this("forge", Forge.class.getClassLoader());
  }

  Forge(String name, ClassLoader parent) {
    super(name, parent);
  }

  /** Prints the action's result or its error, without the hashes and addresses that differ between VMs. */
  static void show(String title, Action action) {
    String outcome;
    try {
      outcome = String.valueOf(action.run());
    } catch (Throwable thrown) {
      outcome = firstLine(thrown);
      for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) {
        outcome += " <- " + firstLine(cause);
      }
    }
    System.out.println(title + ": " + outcome.replaceAll("@(0x)?\\p{XDigit}+\\b|0x0\\p{XDigit}{15}", "#"));
  }

  private static String firstLine(Throwable thrown) {
    return thrown.toString().lines().findFirst().orElseThrow();
  }

  Forge add(String header, String... members) {
    files.put(after(header, header.contains("interface ") ? "interface" : "class", null), assemble(header, members));
    return this;
  }

  /** Adds the class Main, whose static method run has this code and returns an Object. */
  Forge main(String code) {
    return add("public class Main", "public static run ()Ljava/lang/Object;: " + code);
  }

  Object run() throws Throwable {
    return call("Main", "run");
  }

  Object call(String className, String method) throws Throwable {
    try {
      return loadClass(className).getMethod(method).invoke(null);
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  Class<?> initialize(String name) throws ClassNotFoundException {
    return Class.forName(name, true, this);
  }

  Class<?> define(String name, byte[] bytes) {
    return defineClass(name, bytes, 0, bytes.length);
  }

  /** Its own classes come before its parent's. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      byte[] file = files.get(name.replace('.', '/'));
      return loaded != null ? loaded : file != null ? define(name, file) : super.loadClass(name, resolve);
    }
  }

  @SuppressWarnings("deprecation")
  static byte[] assemble(String header, String... members) {
    boolean isInterface = header.contains("interface ");
    String superName = after(header, "extends", "java/lang/Object");
    String interfaces = after(header, "implements", null);
    int version = Integer.parseInt(after(String.join(" ", members), "version", "61"));
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(version, flags(header.split(" ")) | (isInterface ? Opcodes.ACC_ABSTRACT : Opcodes.ACC_SUPER),
        after(header, isInterface ? "interface" : "class", null), null, superName,
        interfaces == null ? null : interfaces.split(","));
    for (String member : members) {
      String[] words = member.split(" ");
      switch (words[0]) {
        case "version" -> { }
        case "host" -> writer.visitNestHost(words[1]);
        case "member" -> writer.visitNestMember(words[1]);
        case "permits" -> writer.visitPermittedSubclassExperimental(words[1]);
        case "new" ->
          addMember(writer, "public <init> ()V: aload 0; invokespecial " + superName + " <init> ()V; return");
        default -> addMember(writer, member);
      }
    }
    return writer.toByteArray();
  }

  private static String after(String text, String word, String otherwise) {
    List<String> words = List.of(text.split(" "));
    return words.contains(word) ? words.get(words.indexOf(word) + 1) : otherwise;
  }

  private static int constant(String name) {
    return CONSTANTS.getOrDefault(name.toUpperCase(Locale.ROOT), 0);
  }

  private static int flags(String[] words) {
    return Arrays.stream(words).mapToInt(word -> constant("ACC_" + word)).sum();
  }

  private static void addMember(ClassWriter writer, String member) {
    String[] parts = member.split(": ", 2);
    String[] words = parts[0].split(" ");
    int flags = flags(Arrays.copyOf(words, words.length - 2));
    String name = words[words.length - 2];
    String descriptor = words[words.length - 1];
    if (!descriptor.startsWith("(")) {
      writer.visitField(flags, name, descriptor, null, parts.length > 1 ? Integer.valueOf(parts[1]) : null);
      return;
    }
    MethodVisitor method = writer.visitMethod(flags, name, descriptor, null, null);
    if (parts.length == 1) return;
    Map<String, Label> labels = new HashMap<>();
    for (String instruction : parts[1].split("; ")) addInstruction(method, instruction.split(" "), labels);
    method.visitMaxs(0, 0);
  }

  private static void addInstruction(MethodVisitor method, String[] words, Map<String, Label> labels) {
    int opcode = constant(words[0]);
    switch (words[0]) {
      case "label" -> method.visitLabel(labels.computeIfAbsent(words[1], name -> new Label()));
      case "goto", "jsr", "ifeq" -> method.visitJumpInsn(opcode, labels.computeIfAbsent(words[1], name -> new Label()));
      case "ldc" -> method.visitLdcInsn(words[1]);
      case "class" -> method.visitLdcInsn(Type.getObjectType(words[1]));
      case "box" ->
        method.visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
      case "make" -> {
        method.visitTypeInsn(Opcodes.NEW, words[1]);
        method.visitInsn(Opcodes.DUP);
        method.visitMethodInsn(Opcodes.INVOKESPECIAL, words[1], "<init>", "()V", false);
      }
      case "new", "anewarray", "checkcast", "instanceof" -> method.visitTypeInsn(opcode, words[1]);
      case "getstatic", "putstatic", "getfield", "putfield" ->
        method.visitFieldInsn(opcode, words[1], words[2], words[3]);
      default -> {
        if (words.length == 1) {
          method.visitInsn(opcode);
        } else if (words.length == 2) {
          method.visitVarInsn(opcode, Integer.parseInt(words[1]));
        } else {
          int at = words[1].equals("interface") ? 2 : 1;
          method.visitMethodInsn(
              opcode, words[at], words[at + 1], words[at + 2], opcode == Opcodes.INVOKEINTERFACE || at == 2);
        }
      }
    }
  }
}
