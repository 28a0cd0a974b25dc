// stress: 8m
// arguments: 2000 1
// full-arguments: 40000 2
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Damages a class file at random, and prints which error, if any, loading and linking it gives. The arguments are the
 * number of mutants and a seed.
 */
public class Mutants {
  /** Its methods use most kinds of instruction, frame and attribute. */
  public static class Sample extends ArrayList<String> implements Comparable<Sample> {
    static final long LIMIT = 1L << 40;
    static final String NAME = "sample";
    protected double[][] grid = new double[2][3];
    int count;

    Sample(int size) {
      super(size > 0 ? size : new StringBuilder(size < -5 ? NAME : "").length());
    }

    @Override
    public int compareTo(Sample other) {
      return other == null ? modCount : Long.compare(count++, (long) (grid[0][1] += other.count));
    }

    static synchronized long mix(long wide, Object any, float... rest) throws IOException {
      for (float each : rest) wide = wide << 1 ^ (int) each;
      try (InputStream in = any instanceof InputStream stream ? stream : null) {
        switch (in.read()) {
          case 1, 2, 3 -> wide--;
          default -> wide %= LIMIT;
        }
      } catch (IllegalStateException | ClassCastException failure) {
        synchronized (any) {
          throw new IOException(failure);
        }
      }
      return switch (rest.length) {
        case -100 -> wide;
        case 100 -> new byte[] {1}[0];
        default -> 0;
      };
    }

    Supplier<Object> later(char letter) {
      return () -> new Object[] {NAME + letter, Sample.class, super.clone()};
    }
  }

  /** Code may have several faults, and the specification does not say which one linking reports. */
  static String outcome(byte[] file) {
    Class<?> type;
    try {
      type = new Forge().define(null, file);
    } catch (LinkageError | SecurityException refusal) {
      return refusal.getClass().getSimpleName();
    }
    try {
      // Listing its constructors links a class, and runs none of its code.
      type.getConstructors();
      return "linked";
    } catch (LinkageError refusal) {
      return "does not link";
    }
  }

  public static void main(String[] args) throws IOException {
    int count = Integer.parseInt(args[0]);
    Random random = new Random(Long.parseLong(args[1]));
    byte[] original = Mutants.class.getResourceAsStream("Mutants$Sample.class").readAllBytes();
    for (int i = 0; i < count; i++) {
      byte[] file = original.clone();
      int at = random.nextInt(file.length);
      file[at] = (byte) (random.nextBoolean() ? random.nextInt() : file[at] + random.nextInt(7) - 3);
      System.out.println(at + "=" + (file[at] & 0xff) + " " + outcome(file));
    }
  }
}
