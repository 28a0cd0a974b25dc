// winnow-flags: -XX:CompileThreshold=5 -XX:-BackgroundCompilation
// stress: 64k

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.zip.Adler32;
import java.util.zip.CRC32;

/** What the compiler replaces by a few instructions or by a constant, on the values at the edges. */
public class Intrinsics {
    static final long[] LONGS = {
        0, 1, -1, 2, 7, -7, 31, 32, 64, 255, 641, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, 0x123456789abcdefL,
        Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1
    };
    static final double[] DOUBLES = {
        0.0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -6, 3, 1e9, 3e9, -3e9, 0x1p62, 1e19, -1e19, Double.MIN_VALUE,
        Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN
    };
    static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static long digest;

    static void add(long... values) {
        for (long value : values) {
            digest = digest * 1_000_003 + value;
        }
    }

    static void addReals(double... values) {
        for (double value : values) {
            add(Double.doubleToLongBits(value));
        }
    }

    static void ints(int a, int b) {
        add(a / 2, a / 3, a / 7, a / 641, a / 1024, a / Integer.MAX_VALUE, a / -5, a % 2, a % 10, a % 1024, a * 8);
        add(Math.min(a, b), Math.max(a, b), Math.abs(a), Integer.bitCount(a), Integer.reverseBytes(a));
        add(Integer.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(a), a << 7 | a >>> 25, a >>> 3 | a << -3);
        add(a << b, a >> b, a >>> b, a - Integer.MIN_VALUE, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b);
    }

    static void longs(long a, long b) {
        add(a / 2, a / 3, a / 7, a / 641, a / (1L << 40), a / Long.MAX_VALUE, a / 1_000_000_007, a % 4, a % 1000);
        add(Math.min(a, b), Math.max(a, b), Math.abs(a), Long.bitCount(a), Long.reverseBytes(a), Long.compare(a, b));
        add(Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), a << 13 | a >>> 51, Math.multiplyHigh(a, b));
        add(a << b, a >> b, a >>> b, a - Integer.MIN_VALUE, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b);
        addReals((float) a, (double) a);
    }

    static void reals(double a, double b) {
        float x = (float) a;
        float y = (float) b;
        addReals(Math.abs(a), Math.abs(x), -a, -x, Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a), a % b, x % y);
        addReals(Math.fma(a, b, 0.1), Math.fma(x, y, 0.1f), Math.min(a, b), Math.max(x, y), StrictMath.atan2(a, b));
        add((int) a, (long) a, (int) x, (long) x, Math.round(a), Float.floatToIntBits(Float.intBitsToFloat((int) a)));
        add(a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0);
        add(!(x < y) ? 1 : 0, !(x <= y) ? 1 : 0, !(x > y) ? 1 : 0, !(x >= y) ? 1 : 0, x == y ? 1 : 0, x != 0 ? 1 : 0);
        // Math may be out by an ulp, but not where the specification gives the result.
        addReals((float) Math.pow(a, b), (float) Math.exp(a), (float) Math.log(a), (float) Math.sin(a));
    }

    static void report(String name) {
        System.out.println(name + " " + digest);
    }

    public static void main(String[] args) throws Throwable {
        for (long a : LONGS) {
            for (long b : LONGS) {
                ints((int) a, (int) b);
                longs(a, b);
            }
            report("integer " + a);
        }
        for (double a : DOUBLES) {
            for (double b : DOUBLES) {
                reals(a, b);
            }
            report("real " + a);
        }

        for (int i = 0; i < 2000; i++) {
            if (i % 500 == 0) {
                SITE.setTarget(MethodHandles.constant(int.class, i));
            }
            add((int) INVOKER.invokeExact());
        }
        report("mutable call site");

        byte[] bytes = "checksum".repeat(10_000).getBytes();
        CRC32 crc = new CRC32();
        Adler32 adler = new Adler32();
        for (int length : new int[] {0, 1, 100, 32_768, 32_769, 79_999}) {
            crc.update(bytes, 1, length);
            crc.update(-length);
            adler.update(bytes, 1, length);
            adler.update(-length);
            add(crc.getValue(), adler.getValue());
        }
        report("checksums");
    }
}
