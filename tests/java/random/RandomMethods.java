// arguments: 0 100
// full-arguments: 0 2500
// stress: 4m
// winnow-flags: -XX:-BackgroundCompilation
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Generates classes of four random methods each, runs them until they have been compiled, and prints checksums of all
 * that they did. The arguments are the first seed and the number of classes; a third names a folder to save them in.
 */
public class RandomMethods extends ClassLoader {
  private static final int HELPERS = 3;
  private static final int ROUNDS = 4;
  private static final int CALLS_PER_ROUND = 120;

  public static void main(String[] args) throws Exception {
    int first = Integer.parseInt(args[0]);
    for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
      String name = "Random" + seed;
      byte[] file = generate(name, new Random(seed * 0x9E3779B97F4A7C15L));
      if (args.length > 2) java.nio.file.Files.write(java.nio.file.Path.of(args[2], name + ".class"), file);
      Class<?> type = new RandomMethods().defineClass(name, file, 0, file.length);
      System.out.println(name + ":" + exercise((Model.Case) type.getConstructor().newInstance(), new Random(seed)));
    }
  }

  private static byte[] generate(String name, Random random) {
    // A version that needs no stack maps, and allows subroutines.
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V1_5, Opcodes.ACC_PUBLIC | Opcodes.ACC_SUPER, name, null, "Model$Case", null);
    MethodVisitor constructor = writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(Opcodes.ALOAD, 0);
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, "Model$Case", "<init>", "()V", false);
    constructor.visitInsn(Opcodes.RETURN);
    constructor.visitMaxs(0, 0);

    List<RandomExpressions.Callee> helpers = new ArrayList<>();
    for (int i = 0; i < HELPERS; i++) {
      StringBuilder descriptor = new StringBuilder("(");
      for (int count = random.nextInt(random.nextInt(6) == 0 ? 20 : 5); count > 0; count--) {
        descriptor.append(RandomExpressions.anyType(random));
      }
      descriptor.append(")").append(RandomExpressions.anyType(random));
      int access = Opcodes.ACC_STATIC | (random.nextInt(8) == 0 ? Opcodes.ACC_SYNCHRONIZED : 0);
      int size = 2 + random.nextInt(random.nextBoolean() ? 12 : 120);
      helpers.add(new RandomStatements(random, helpers, size).method(writer, name, access, "helper" + i,
          descriptor.toString()));
    }
    new RandomStatements(random, helpers, 40 + random.nextInt(400))
        .method(writer, name, Opcodes.ACC_PUBLIC, "run", "(IJDLModel$Node;)J");
    return writer.toByteArray();
  }

  /** The first rounds are tame, so that later ones reach paths and classes that the compiler has not seen. */
  private static String exercise(Model.Case subject, Random random) {
    StringBuilder checksums = new StringBuilder();
    for (int round = 0; round < ROUNDS; round++) {
      boolean wild = round >= ROUNDS / 2;
      for (int call = 0; call < CALLS_PER_ROUND; call++) {
        Model.reset(wild);
        Model.Node node = Model.node(random.nextInt());
        try {
          Model.note(wild
              ? subject.run(Model.someInt(random), Model.someLong(random), Model.someDouble(random), node)
              : subject.run(random.nextInt(8), random.nextInt(100), random.nextInt(10) / 4.0, node));
        } catch (RuntimeException thrown) {
          Model.note(thrown);
          if (call % 16 == 0) noteLines(thrown);
        }
        Model.note(node);
        Model.noteStatics();
      }
      checksums.append(' ').append(Long.toHexString(Model.trace));
      Model.trace = 0;
    }
    return checksums.toString();
  }

  private static void noteLines(Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().startsWith("Random")) Model.note(frame.getLineNumber());
    }
  }
}
