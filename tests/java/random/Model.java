import java.util.Arrays;
import java.util.Random;

/** The objects that random methods work on, and the checksum of what they do. */
public final class Model {
  public static final int LENGTH = 8;

  public abstract static class Case {
    public abstract long run(int a, long b, double c, Node node);
  }

  public interface Shape {
    int area(int x);

    default double scale(double x, float y) {
      return x * 0.5 + y;
    }
  }

  public interface Marked {}

  /** A field is named after its descriptor; those that start with "v" are volatile. */
  public abstract static class Node implements Shape {
    public boolean Z;
    public byte B;
    public char C;
    public short S;
    public int I;
    public long J;
    public float F;
    public double D;
    public Node L = this;
    public volatile int vI;
    public volatile long vJ;
    public volatile double vD;
    public volatile Node vL = this;
    public final int seed;

    Node(int seed) {
      this.seed = seed;
      I = seed * 7;
    }

    public abstract long weigh(long x, int y);

    public Node follow(int x) {
      return L;
    }

    public final synchronized int bump(int x) {
      return I += x;
    }
  }

  public static class Leaf extends Node {
    public Leaf(int seed) {
      super(seed);
    }

    @Override public int area(int x) {
      return x + seed;
    }

    @Override public long weigh(long x, int y) {
      return x ^ y;
    }
  }

  public static class Branch extends Node implements Marked {
    public Branch(int seed) {
      super(seed);
    }

    @Override public int area(int x) {
      return S++ * x;
    }

    @Override public long weigh(long x, int y) {
      return J += x * y;
    }

    @Override public Node follow(int x) {
      return L = new Leaf(x);
    }
  }

  public static class Twig extends Branch {
    public Twig(int seed) {
      super(seed);
    }

    @Override public int area(int x) {
      return super.area(x) - 1;
    }

    @Override public double scale(double x, float y) {
      return D = x - y;
    }
  }

  public static final class Thorn extends Leaf implements Marked {
    public Thorn(int seed) {
      super(seed);
    }

    @Override public int area(int x) {
      if ((x & 7) == 3) throw new IllegalStateException();
      return ~x;
    }

    @Override public long weigh(long x, int y) {
      return x % (y & 15);
    }
  }

  public static long trace;
  public static boolean Z;
  public static byte B;
  public static char C;
  public static short S;
  public static int I;
  public static long J;
  public static float F;
  public static double D;
  public static Node L;
  public static volatile int vI;
  public static volatile long vJ;
  public static volatile double vD;
  public static volatile Node vL;
  private static boolean wild;

  private static final long[] EDGES = {0, 1, -1, 2, 7, 8, 31, 32, 63, 64, 127, 128, 255, -128, 32767, 65535, -32768,
      Integer.MAX_VALUE, Integer.MIN_VALUE, 0xFFFFFFFFL, 1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
  private static final double[] REAL_EDGES = {0.0, -0.0, 1, -1, 0.5, -2.5, Double.NaN, Double.POSITIVE_INFINITY,
      Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE, Float.MIN_VALUE, Float.MAX_VALUE, 0x1p31, -0x1p31,
      0x1p63};

  static long someLong(Random random) {
    return switch (random.nextInt(4)) {
      case 0 -> EDGES[random.nextInt(EDGES.length)];
      case 1 -> random.nextLong() >> random.nextInt(64);
      case 2 -> 1L << random.nextInt(random.nextBoolean() ? 6 : 64);
      default -> random.nextInt(24) - 6;
    };
  }

  static int someInt(Random random) {
    return (int) someLong(random);
  }

  static double someDouble(Random random) {
    return random.nextInt(4) == 0 ? REAL_EDGES[random.nextInt(REAL_EDGES.length)] : someLong(random) / 7.0;
  }

  static void reset(boolean isWild) {
    wild = isWild;
    Z = false;
    J = vJ = I = vI = C = (char) (S = B = 3);
    L = vL = node(I);
    F = 1.5f;
    D = vD = -3.25;
  }

  public static Node node(int x) {
    return switch (wild ? x & 3 : 0) {
      case 0 -> new Leaf(x);
      case 1 -> new Branch(x);
      case 2 -> new Twig(x);
      default -> new Thorn(x);
    };
  }

  public static Node maybeNull(Node node, int x) {
    return wild && (x & 7) == 5 ? null : node;
  }

  public static Node[] nodes(int x) {
    Node[] nodes = wild && (x & 15) == 9 ? new Leaf[LENGTH] : new Node[LENGTH];
    Arrays.fill(nodes, new Leaf(x));
    return nodes;
  }

  public static void note(long value) {
    trace = (trace ^ trace >>> 29) * 0x2545F4914F6CDD1DL + value;
  }

  public static void note(double value) {
    note(Double.doubleToLongBits(value));
  }

  public static void note(Object value) {
    if (value instanceof Node n) {
      note((n.Z ? 1 : 0) + n.B * 3 + n.C * 5 + n.S * 7 + n.I * 11 + n.J * 13 + n.vI * 17 + n.vJ * 19 + n.seed);
      note(n.F);
      note(n.D);
      note(n.vD);
      note((n.L == null ? -1 : n.L.seed) * 31L + (n.vL == null ? -1 : n.vL.seed));
      note(Thread.holdsLock(n) ? 1 : 0);
    } else if (value instanceof Node[] nodes) {
      for (Node node : nodes) note(node == null ? -1 : node.seed);
    } else {
      note(value instanceof boolean[] a ? Arrays.hashCode(a)
          : value instanceof byte[] a ? Arrays.hashCode(a)
          : value instanceof char[] a ? Arrays.hashCode(a)
          : value instanceof short[] a ? Arrays.hashCode(a)
          : value instanceof int[] a ? Arrays.hashCode(a)
          : value instanceof long[] a ? Arrays.hashCode(a)
          : value instanceof float[] a ? Arrays.hashCode(a)
          : value instanceof double[] a ? Arrays.hashCode(a)
          : value == null ? 0 : value.getClass().getName().hashCode());
    }
  }

  static void noteStatics() {
    note((Z ? 1 : 0) + B * 3 + C * 5 + S * 7 + I * 11 + J * 13 + vI * 17 + vJ * 19);
    note(F);
    note(D);
    note(vD);
    note(L);
    note(vL);
  }
}
