// winnow-flags: -XX:-BackgroundCompilation
// stress: 1m
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** Every arithmetic bytecode, on the values where a processor's own answer differs from Java's. */
public class Arithmetic {
  static final long[] INTEGERS = {0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 65, 127, 128, 255, 32768, 65535,
      16777217,
      Integer.MAX_VALUE, Integer.MIN_VALUE, 0x80000000L, 0xFFFFFFFFL, (1L << 53) + 1, 0x7FFFFFBFFFFFFFFFL,
      Long.MAX_VALUE, Long.MIN_VALUE};
  static final double[] REALS = {0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 3, 1e10, -1e10, 0x1p31, -0x1p31 - 1,
      0x1p63,
      -0x1p63, 1e300, 1e-320, Float.MIN_VALUE, Float.MAX_VALUE, Double.MIN_VALUE, Double.MAX_VALUE, Double.NaN,
      Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

  static void integers(String name, LongBinaryOperator operator) {
    long sum = 0;
    for (long a : INTEGERS) {
      for (long b : INTEGERS) {
        try {
          sum = (sum ^ sum >>> 31) * 1000003 + operator.applyAsLong(a, b);
        } catch (ArithmeticException e) {
          sum += e.getMessage().hashCode();
        }
      }
    }
    System.out.println(name + " " + Long.toHexString(sum));
  }

  static void reals(String name, DoubleBinaryOperator operator) {
    long sum = 0;
    for (double a : REALS) {
      for (double b : REALS) sum = (sum ^ sum >>> 31) * 1000003 + Double.doubleToLongBits(operator.applyAsDouble(a, b));
    }
    System.out.println(name + " " + Long.toHexString(sum));
  }

  public static void main(String[] args) {
    integers("iadd isub imul ineg", (a, b) -> ((int) a + (int) b) * ((int) a - (int) b) ^ -(int) a);
    integers("ladd lsub lmul lneg", (a, b) -> (a + b) * (a - b) ^ -a);
    integers("idiv", (a, b) -> (int) a / (int) b);
    integers("irem", (a, b) -> (int) a % (int) b);
    integers("ldiv", (a, b) -> a / b);
    integers("lrem", (a, b) -> a % b);
    integers("idiv by constants", (a, b) -> (int) a / -1 + (int) a / 2 + (int) a / -8 + (int) b / 7 + (int) b / -3
        + (int) a / Integer.MIN_VALUE + (int) a / Integer.MAX_VALUE);
    integers("irem by constants",
        (a, b) -> (int) a % -1 + (int) a % 2 + (int) a % -8 + (int) b % 7 + (int) a % Integer.MIN_VALUE);
    integers("ldiv by constants",
        (a, b) -> a / -1 + a / 4 + a / 1000000007 + b / -5 + b / Long.MIN_VALUE + b / (1L << 32));
    integers("lrem by constants",
        (a, b) -> a % -1 + a % 4 + a % 1000000007 + b % -5 + b % Long.MIN_VALUE + b % (1L << 32));
    integers("int shifts",
        (a, b) -> ((int) a << b) + 3 * ((int) a >> b) + 5 * ((int) a >>> b) + ((int) a << 33) + ((int) b >>> -1));
    integers("long shifts", (a, b) -> (a << b) + 3 * (a >> b) + 5 * (a >>> b) + (a << 65) + (b >>> -1));
    integers("logic", (a, b) -> ((int) a & (int) b) + ((int) a | (int) b) * 3L + (a & b) + (a | b) * 5 + (a ^ b) * 7);
    integers("narrowing", (a, b) -> (byte) a + 3 * (short) a + 5 * (char) a + 7L * (int) b);
    integers("to reals", (a, b) -> Float.floatToIntBits((float) a) + 3L * Float.floatToIntBits((float) (int) a)
        + Double.doubleToLongBits((double) b) + 5 * Double.doubleToLongBits((double) (int) b));
    integers("comparisons",
        (a, b) -> (a < b ? 1 : 0) + (a == b ? 2 : 0) + (a >= b ? 4 : 0) + ((int) a > (int) b ? 8 : 0)
        + ((int) a <= (int) b ? 16 : 0) + ((int) a != 0 ? 32 : 0));
    integers("exact", (a, b) -> Math.multiplyExact(a, b) + Math.addExact((int) a, (int) b));
    integers("library",
        (a, b) -> Math.abs(a) + Math.abs((int) a) + Math.multiplyHigh(a, b) + Long.numberOfLeadingZeros(a)
        + Integer.numberOfTrailingZeros((int) a) + Math.floorMod(a, b) + Long.divideUnsigned(a, b));

    reals("dadd", (a, b) -> a + b);
    reals("dsub dneg", (a, b) -> -(a - b));
    reals("dmul, not fused", (a, b) -> a * b + a);
    reals("ddiv", (a, b) -> a / b);
    reals("drem", (a, b) -> a % b);
    reals("fadd", (a, b) -> (float) a + (float) b);
    reals("fsub fneg", (a, b) -> -((float) a - (float) b));
    reals("fmul", (a, b) -> (float) a * (float) b);
    reals("fdiv", (a, b) -> (float) a / (float) b);
    reals("frem", (a, b) -> (float) a % (float) b);
    reals("identities that do not hold", (a, b) -> 1 / (a + 0.0) + (b - b) + 1 / (0.0 - a) + b * 0);
    reals("d2i", (a, b) -> (int) a);
    reals("d2l", (a, b) -> (long) a % 1000003);
    reals("f2i", (a, b) -> (int) (float) a);
    reals("f2l", (a, b) -> (long) (float) a % 1000003);
    reals("dcmp", (a, b) -> (a < b ? 1 : 0) + (a > b ? 2 : 0) + (a == b ? 4 : 0) + (!(a <= b) ? 8 : 0)
        + (!(a >= b) ? 16 : 0));
    reals("fcmp", (a, b) -> ((float) a < (float) b ? 1 : 0) + ((float) a >= (float) b ? 2 : 0)
        + ((float) a != (float) b ? 4 : 0));
    reals("min", Math::min);
    reals("max", (a, b) -> Math.max((float) a, (float) b));
    reals("rounding", (a, b) -> 1 / Math.floor(a) + 1 / Math.ceil(a) + Math.rint(b) + Math.round(b) % 1000003);
    reals("sqrt abs", (a, b) -> Math.sqrt(a) + 1 / Math.abs(b));
    reals("fma", (a, b) -> Math.fma(a, b, -0.1));
  }
}
