// winnow-flags: -XX:CompileThreshold=20 -XX:-BackgroundCompilation
// flags: -Xss512k

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Code is compiled while it behaves in one way, and must still be right when it starts to behave in another. */
public class SideExits {
    static final int WARM = 500;
    static final Object LOCK = new Object();

    interface Shape {
        long area(long scale);
    }

    record Square(int side) implements Shape {
        public long area(long scale) {
            return scale * side * side;
        }
    }

    record Circle(double radius) implements Shape {
        public long area(long scale) {
            return (long) (scale * Math.PI * radius * radius);
        }
    }

    static class Late {
        static long value = 42;

        static {
            System.out.println("Late is initialised");
        }
    }

    static long inner(Shape shape, int i, boolean isRare) {
        return isRare ? shape.area(i) + Late.value : shape.area(i);
    }

    /** Values of every type are live in each inlined frame when the innermost one leaves. */
    static String outer(Shape shape, int i, long l, float f, double d, boolean isRare, String text, int[] array) {
        int[] fresh = {i, i + 1};
        synchronized (LOCK) {
            double product = d * f;
            long area = inner(shape, i, isRare) + l;
            return text + area + product + fresh[1] + array.length + Thread.holdsLock(LOCK);
        }
    }

    static void newReceiversAndNewPaths() {
        for (int i = 0; i < 4 * WARM; i++) {
            Shape shape = i < WARM || i % 2 == 0 ? new Square(i) : new Circle(i);
            String result = outer(shape, i, 1L << 40, 1.5f, 0.1 * i, i > 3 * WARM, "r", new int[i % 7]);
            if (i % WARM < 3) {
                System.out.println(result + Thread.holdsLock(LOCK));
            }
        }
    }

    static synchronized int fail(int kind, int[] array, Object object, Object[] objects, int divisor) {
        return switch (kind) {
            case 0 -> array[divisor];
            case 1 -> ((String) object).length();
            case 2 -> 100 / divisor;
            case 3 -> (objects[0] = object).hashCode() & 0;
            default -> new int[divisor - 1].length;
        };
    }

    static String guarded(int kind, int[] array, Object object, int divisor) {
        long progress = kind;
        try {
            progress += 10;
            progress += fail(kind, array, object, new String[1], divisor);
            return "ok " + progress;
        } catch (RuntimeException e) {
            StackTraceElement[] trace = e.getStackTrace();
            return progress + " " + e.getClass() + " " + trace[0] + " " + trace[1] + " " + trace[2].getMethodName();
        } finally {
            progress = -1;
        }
    }

    static void failedChecks() {
        for (int i = 0; i < WARM; i++) {
            guarded(i % 5, new int[2], "text", 1);
        }
        for (int i = 0; i < 100; i++) {
            String result = guarded(i % 5, i % 2 == 0 ? null : new int[0], i % 3 == 0 ? null : i, 0);
            if (i < 30) {
                System.out.println(result + " " + Thread.holdsLock(SideExits.class));
            }
        }
    }

    /** Each iteration enters compiled code and leaves it, on a stack too small for that to nest. */
    static void exceptionsInOneLongLoop() {
        RuntimeException shared = new RuntimeException();
        long caught = 0;
        for (int i = 0; i < 200_000; i++) {
            try {
                if (i % 2 == 1) {
                    throw shared;
                }
            } catch (RuntimeException e) {
                caught += i;
            }
        }
        System.out.println(caught);
    }

    /** Entering at the inner loop makes the outer one irreducible. */
    static long enteredInAnInnerLoop(int count) {
        long sum = 0;
        rows:
        for (int row = 0; row < count; row++) {
            Object marker = row;
            if (row % 3 != 0) {
                for (int column = 0; column < 300; column++) {
                    if (column > 250 && (row + column) % 97 == 0) {
                        continue rows;
                    }
                    sum += column ^ row;
                }
            }
            sum = sum * 3 + marker.hashCode();
        }
        return sum;
    }

    static void store(byte[] bytes, boolean[] flags, int value, boolean flag) {
        bytes[0] = (byte) value;
        flags[0] = flag;
    }

    static int depth(int n, IntUnaryOperator step) {
        return n == 0 ? step.applyAsInt(0) : 1 + depth(n - 1, step);
    }

    static void overflowInCompiledCode() {
        for (int round = 0; round < 3; round++) {
            try {
                depth(Integer.MAX_VALUE, n -> n);
            } catch (StackOverflowError e) {
                System.out.println("overflow in " + e.getStackTrace()[0].getMethodName() + ", then " + depth(100, n -> 1));
            }
        }
    }

    static boolean staysAlive(boolean collects) {
        Object object = new Object();
        WeakReference<Object> watch = new WeakReference<>(object);
        if (collects) {
            System.gc();
        }
        boolean isAlive = watch.get() != null;
        Reference.reachabilityFence(object);
        return isAlive;
    }

    public static void main(String[] args) {
        newReceiversAndNewPaths();
        failedChecks();
        exceptionsInOneLongLoop();
        System.out.println(enteredInAnInnerLoop(500));
        overflowInCompiledCode();

        byte[] bytes = new byte[1];
        boolean[] flags = new boolean[1];
        boolean isAlive = true;
        for (int i = 0; i < WARM; i++) {
            store(bytes, flags, i, i % 2 == 1);
            isAlive &= staysAlive(i % 100 == 0);
        }
        System.out.println(Arrays.toString(bytes) + Arrays.toString(flags) + isAlive);
    }
}
