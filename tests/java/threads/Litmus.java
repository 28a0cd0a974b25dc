// arguments: 1000000
// full-arguments: 10000000
// stress: 8m
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Litmus tests of the memory model. Two threads race over the same array of cells, one cell a round. Each kind of
 * test has a faulty twin, which runs until it shows the outcome that the others must never show. That
 * is quick on two free processors, and slow on a busy machine.
 */
public class Litmus {
    static final int BATCH = 1 << 12;
    static final int STRIDE = 256;
    static final int SPINS = 1 << 13;
    static final long PATIENCE = 2_000_000_000L;
    static long rounds;

    static final class Box {
        final int value;

        Box() {
            value = 1;
        }
    }

    static final class OpenBox {
        int value;
    }

    static final class Cell {
        int x, y;
        volatile int volatileX, volatileY;
        volatile long wide;
        volatile double real;
        long plainWide;
        double plainReal;
        Box box;
        OpenBox openBox;
        int first, second;

        void reset() {
            x = y = first = second = 0;
            plainWide = 0;
            plainReal = 0;
            box = null;
            openBox = null;
            // A volatile store is slow, and most tests leave these alone.
            if (volatileX != 0 || volatileY != 0) {
                volatileX = volatileY = 0;
            }
            if (wide != 0) {
                wide = 0;
                real = 0;
            }
        }
    }

    static final VarHandle X = handle("x");
    static final VarHandle Y = handle("y");
    static final double ALL_BITS = Double.longBitsToDouble(0x3fffffffffffffffL);

    static VarHandle handle(String field) {
        try {
            return MethodHandles.lookup().findVarHandle(Cell.class, field, int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final class Race {
        final Cell[] cells = new Cell[BATCH];
        volatile long leftMeetings, rightMeetings;
        boolean over;

        /** A barrier that spins: threads that took turns on one processor would race over nothing. */
        void meet(int side) {
            long meeting = side == 0 ? ++leftMeetings : ++rightMeetings;
            for (int spin = 1; (side == 0 ? rightMeetings : leftMeetings) < meeting; spin++) {
                if (spin % SPINS == 0) {
                    LockSupport.parkNanos(1);
                }
            }
            // The threads take turns to start late, by a delay that sweeps across the windows of interest.
            for (long delay = meeting % 2 == side ? meeting / 2 % 32 : 0; delay > 0; delay--) {
                Thread.onSpinWait();
            }
        }

        void runBatch(int side, Consumer<Cell> actor) {
            for (int start = 0; start < BATCH; start += STRIDE) {
                for (int i = start; i < start + STRIDE; i++) {
                    actor.accept(cells[i]);
                }
                meet(side);
            }
        }

        boolean shows(Predicate<Cell> outcome, long limit, Consumer<Cell> left, Consumer<Cell> right)
                throws InterruptedException {
            Arrays.setAll(cells, i -> new Cell());
            Thread other = new Thread(() -> {
                for (meet(1); !over; meet(1)) {
                    runBatch(1, right);
                }
            });
            other.start();
            boolean seen = false;
            for (long round = 0; round < limit && !seen; round += BATCH) {
                meet(0);
                runBatch(0, left);
                for (Cell cell : cells) {
                    seen |= outcome.test(cell);
                    cell.reset();
                }
            }
            over = true;
            meet(0);
            other.join();
            return seen;
        }
    }

    static void forbid(String name, Predicate<Cell> outcome, Consumer<Cell> left, Consumer<Cell> right)
            throws Exception {
        System.out.println(name + (new Race().shows(outcome, rounds, left, right) ? ": VIOLATED" : ": never"));
    }

    static void expect(String name, Predicate<Cell> outcome, Consumer<Cell> left, Consumer<Cell> right)
            throws Exception {
        if (Runtime.getRuntime().availableProcessors() > 1) {
            System.out.println(name + (new Race().shows(outcome, PATIENCE, left, right) ? ": seen" : ": MISSED"));
        }
    }

    static void storeBuffering() throws Exception {
        Predicate<Cell> neitherSaw = c -> c.first == 0 && c.second == 0;
        forbid("store buffering, volatile", neitherSaw,
                c -> { c.volatileX = 1; c.first = c.volatileY; },
                c -> { c.volatileY = 1; c.second = c.volatileX; });
        forbid("store buffering, setVolatile against fullFence", neitherSaw,
                c -> { X.setVolatile(c, 1); c.first = (int) Y.getVolatile(c); },
                c -> { c.y = 1; VarHandle.fullFence(); c.second = c.x; });
        expect("store buffering, plain", neitherSaw,
                c -> { c.x = 1; c.first = c.y; },
                c -> { c.y = 1; c.second = c.x; });
    }

    static void messagePassing() throws Exception {
        Predicate<Cell> flagWithoutData = c -> c.first == 1 && c.second == 0;
        // The early read tempts a compiler to reuse its value.
        Consumer<Cell> reader = c -> { c.second = c.x; c.first = c.volatileY; c.second = c.x; };
        forbid("message passing, volatile", flagWithoutData, c -> { c.x = 1; c.volatileY = 1; }, reader);
        forbid("message passing, release and acquire", flagWithoutData,
                c -> { c.x = 1; Y.setRelease(c, 1); },
                c -> { c.second = c.x; c.first = (int) Y.getAcquire(c); c.second = c.x; });
        expect("message passing, stores swapped", flagWithoutData,
                c -> { c.volatileY = 1; Thread.onSpinWait(); c.x = 1; }, reader);
    }

    static void coherence() throws Exception {
        Predicate<Cell> wentBack = c -> c.first == 1 && c.second == 0;
        Consumer<Cell> writer = c -> c.volatileX = 1;
        forbid("coherence", wentBack, writer, c -> { c.first = c.volatileX; c.second = c.volatileX; });
        expect("coherence, loads swapped", wentBack, writer,
                c -> { c.second = c.volatileX; Thread.onSpinWait(); c.first = c.volatileX; });
    }

    static int torn(long bits) {
        return bits != 0 && bits != -1 ? 1 : 0;
    }

    static int torn(double real) {
        return real != 0 && real != ALL_BITS ? 1 : 0;
    }

    static void tearing() throws Exception {
        Predicate<Cell> isTorn = c -> c.first != 0 || c.second != 0;
        forbid("tearing of long and double", isTorn,
                c -> { c.wide = -1; c.real = ALL_BITS; },
                c -> { c.first = torn(c.wide); c.second = torn(c.real); });
        forbid("tearing of plain long and double", isTorn,
                c -> { c.plainWide = -1; c.plainReal = ALL_BITS; },
                c -> { c.first = torn(c.plainWide); c.second = torn(c.plainReal); });
        expect("tearing, store split", isTorn,
                c -> { c.wide = 0xffffffffL; Thread.onSpinWait(); c.wide = -1; },
                c -> c.first = torn(c.wide));
    }

    static void publication() throws Exception {
        Predicate<Cell> sawDefault = c -> c.first != 0;
        forbid("publication of a final field", sawDefault,
                c -> c.box = new Box(),
                c -> { Box box = c.box; c.first = box != null && box.value != 1 ? 1 : 0; });
        expect("publication before construction", sawDefault,
                c -> { OpenBox box = new OpenBox(); c.openBox = box; Thread.onSpinWait(); box.value = 1; },
                c -> { OpenBox box = c.openBox; c.first = box != null && box.value != 1 ? 1 : 0; });
    }

    public static void main(String[] args) throws Exception {
        rounds = Long.parseLong(args[0]);
        storeBuffering();
        messagePassing();
        coherence();
        tearing();
        publication();
    }
}
