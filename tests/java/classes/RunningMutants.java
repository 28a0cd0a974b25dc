// stress: 8m
// arguments: 1500 1
// full-arguments: 20000 2
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * The VM trusts verified code, so it must run whatever the verifiers accept, and not only what javac writes. This
 * changes a few instructions of a method at random, and runs each mutant that links. No change can make a loop.
 */
public class RunningMutants {
  public static class Sample {
    static long total;
    int field;
    Object link;

    Sample(long seed, Object link) {
      this.field = (int) seed;
      this.link = link;
    }

    public static Object run(int a, long b, double c, Object d) {
      float f = a * 0.5f;
      long[] longs = {b, a, 3};
      byte[] bytes = new byte[(a & 3) + 1];
      Sample sample = new Sample(a > 2 ? b : -b, d == null ? longs : d);
      try {
        total = longs[a & 3] += (sample.field += a++) / (b & 1);
        bytes[0] += (short) (c * f) >> a;
      } catch (ArithmeticException | ArrayIndexOutOfBoundsException failure) {
        total = a % 3 - (long) c;
      }
      switch (a) {
        case 1, 2 -> c = -c / f + (char) b;
        case 3 -> f += b >>> a;
        case 100 -> d = sample.link = bytes;
        default -> b ^= (d instanceof String text ? text.length() : c < f ? 1 : 0) << a;
      }
      return Arrays.asList(a, b, c, f, d instanceof byte[], total, longs[1], bytes[0], sample.field);
    }
  }

  static final int[] SHUFFLES = {Opcodes.POP, Opcodes.POP2, Opcodes.DUP, Opcodes.DUP_X1, Opcodes.DUP_X2, Opcodes.DUP2,
      Opcodes.DUP2_X1, Opcodes.DUP2_X2, Opcodes.SWAP};

  static class Mutator extends MethodVisitor {
    final Random random;

    Mutator(MethodVisitor next, Random random) {
      super(Opcodes.ASM8, next);
      this.random = random;
    }

    boolean strikes() {
      return random.nextInt(300) == 0;
    }

    /** Inserts instructions that leave the stack as deep as it was. */
    void maybeShuffle() {
      if (!strikes()) return;
      int shuffle = SHUFFLES[random.nextInt(SHUFFLES.length)];
      super.visitInsn(shuffle);
      if (shuffle == Opcodes.POP) super.visitInsn(random.nextBoolean() ? Opcodes.DUP : Opcodes.ACONST_NULL);
      if (shuffle == Opcodes.POP2) super.visitInsn(Opcodes.DUP2);
      if (shuffle >= Opcodes.DUP && shuffle <= Opcodes.DUP_X2) super.visitInsn(Opcodes.POP);
      if (shuffle >= Opcodes.DUP2 && shuffle <= Opcodes.DUP2_X2) super.visitInsn(Opcodes.POP2);
    }

    @Override
    public void visitInsn(int opcode) {
      maybeShuffle();
      boolean isArithmetic = opcode >= Opcodes.IADD && opcode <= Opcodes.DREM;
      super.visitInsn(isArithmetic && random.nextInt(8) == 0
              ? Opcodes.IADD + (opcode - Opcodes.IADD) % 4 + 4 * random.nextInt(5)
              : opcode);
    }

    @Override
    public void visitVarInsn(int opcode, int local) {
      super.visitVarInsn(opcode, strikes() ? random.nextInt(12) : local);
      // A value stays on the stack while its variable changes.
      if (opcode == Opcodes.ILOAD && random.nextInt(10) == 0) super.visitIincInsn(local, 1);
      if (opcode <= Opcodes.ALOAD && strikes()) {
        super.visitInsn(opcode == Opcodes.LLOAD || opcode == Opcodes.DLOAD ? Opcodes.DUP2 : Opcodes.DUP);
        super.visitVarInsn(opcode + Opcodes.ISTORE - Opcodes.ILOAD, random.nextInt(14));
      }
      maybeShuffle();
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
      boolean testsInt = opcode >= Opcodes.IFEQ && opcode <= Opcodes.IFLE;
      super.visitJumpInsn(testsInt && random.nextInt(4) == 0 ? Opcodes.IFEQ + random.nextInt(6) : opcode, target);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(stack + 2, locals + 4);
    }
  }

  static byte[] mutate(byte[] original, Random random) {
    // Version 49 has no stack maps, and so lets more mutants through.
    int version = random.nextBoolean() ? Opcodes.V1_5 : Opcodes.V11;
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(original).accept(new ClassVisitor(Opcodes.ASM8, writer) {
      @Override
      public void visit(int unused, int flags, String name, String signature, String parent, String[] interfaces) {
        super.visit(version, flags, name, signature, parent, interfaces);
      }

      @Override
      public MethodVisitor visitMethod(int flags, String name, String descriptor, String signature, String[] thrown) {
        return new Mutator(super.visitMethod(flags, name, descriptor, signature, thrown), random);
      }
    }, ClassReader.SKIP_DEBUG | (version == Opcodes.V1_5 ? ClassReader.SKIP_FRAMES : 0));
    return writer.toByteArray();
  }

  static String outcome(byte[] file) throws ReflectiveOperationException {
    Method run;
    try {
      run = new Forge().define(null, file).getMethod("run", int.class, long.class, double.class, Object.class);
    } catch (VerifyError refusal) {
      return "refused";
    }
    StringBuilder results = new StringBuilder();
    for (int a : new int[] {0, 1, 2, 99, 3, 6}) {
      try {
        results.append(run.invoke(null, a, 7L * a + 1, a - 1.5, a % 2 == 0 ? null : "text"));
      } catch (InvocationTargetException wrapper) {
        results.append(wrapper.getCause().getClass().getSimpleName());
      }
    }
    return results.toString();
  }

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    Random random = new Random(Long.parseLong(args[1]));
    byte[] original = RunningMutants.class.getResourceAsStream("RunningMutants$Sample.class").readAllBytes();
    original[7] = Opcodes.V11;  // this copy of ASM reads nothing as new as 17
    for (int i = Integer.parseInt(args[0]); i > 0; i--) System.out.println(outcome(mutate(original, random)));
  }
}
