// winnow-flags: -XX:CompileThreshold=20 -XX:-BackgroundCompilation
// stress: 128k

import java.util.Arrays;
import java.util.function.LongSupplier;

/** Loops whose checks and loads look invariant or needless, and at last turn out not to be. */
public class LoopOptimizations {
    static final int WARM = 300;

    int field;
    int[] table = new int[8];
    volatile boolean isDone;

    static long invariantElement(int[] array, int index, int count, int[] progress) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            progress[0]++;
            sum += array[index];
        }
        return sum;
    }

    static long behindATest(Object object, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            if (!(object instanceof LoopOptimizations holder)) {
                break;
            }
            sum += holder.table[i & 7] + holder.field;
        }
        return sum;
    }

    interface Sized {
        int size();
    }

    static class Table implements Sized {
        int[] sizes = {3};
        int index;

        @Override
        public int size() {
            return sizes[index];
        }
    }

    static class OtherTable extends Table {}

    /** Taken for a table, it passes the bounds check, and is then read far outside the heap. */
    static class Stranger implements Sized {
        Integer length = Integer.MAX_VALUE;
        int index = Integer.MAX_VALUE - 1;

        @Override
        public int size() {
            return length - index;
        }
    }

    static long behindAnInterfaceCall(Sized sized, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += sized.size();
        }
        return sum;
    }

    static long aliasedFields(LoopOptimizations read, LoopOptimizations written) {
        long sum = 0;
        for (int i = 0; i < 10; i++) {
            sum += read.field;
            written.field = i;
            sum += read.field;
        }
        return sum;
    }

    static long aliasedElements(int[] read, int[] written) {
        long sum = 0;
        for (int i = 0; i < 10; i++) {
            sum += read[0];
            written[0] += i;
            System.arraycopy(written, 0, written, 1, 1);
            sum += read[1];
        }
        return sum;
    }

    static long invariantQuotient(long dividend, long divisor, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += dividend / divisor;
        }
        return sum;
    }

    static long counted(int[] array, int start, int step) {
        long sum = 0;
        for (int i = start; i < array.length; i += step) {
            sum += array[i];
        }
        return sum;
    }

    static long wrapsAround(int[] array) {
        long sum = 0;
        for (int i = 0; i < array.length; i++) {
            sum += array[i];
            if (array[i] < 0) {
                i = Integer.MAX_VALUE;
            }
        }
        return sum;
    }

    long awaitFlag() {
        long spins = 0;
        while (!isDone) {
            spins |= 1;
        }
        return spins | 1;
    }

    static void show(LongSupplier loop) {
        try {
            System.out.println(loop.getAsLong());
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName() + " at " + e.getStackTrace()[0]);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int[] numbers = {1, 2, 3, 4};
        int[] progress = {0};
        LoopOptimizations one = new LoopOptimizations();
        for (int i = 0; i < WARM; i++) {
            invariantElement(numbers, 1, 5, progress);
            behindATest(i % 10 == 0 ? "" : one, 5);
            behindAnInterfaceCall(i % 2 == 0 ? new Table() : new OtherTable(), 5);
            aliasedFields(one, new LoopOptimizations());
            aliasedElements(numbers, new int[200]);
            invariantQuotient(7, 2, 5);
            counted(numbers, 0, 1);
            wrapsAround(numbers);
        }
        // Often enough for each to be compiled again.
        for (int round = 0; round < 12; round++) {
            show(() -> invariantElement(null, 0, 0, null));
            show(() -> invariantElement(numbers, 9, 0, progress));
            show(() -> invariantElement(numbers, 9, 3, progress));
            show(() -> progress[0]);
            show(() -> behindATest(null, 5) + behindATest(1, 5));
            show(() -> behindAnInterfaceCall(new Stranger(), 5));
            show(() -> aliasedFields(one, one));
            show(() -> aliasedElements(numbers, numbers));
            show(() -> invariantQuotient(1, 0, 0) + invariantQuotient(Long.MIN_VALUE, -1, 1));
            show(() -> invariantQuotient(1, 0, 1));
            show(() -> counted(numbers, -1, 1));
            show(() -> counted(numbers, 1, Integer.MAX_VALUE));
            show(() -> wrapsAround(new int[] {1, -1, 1}));
        }
        System.out.println(Arrays.toString(numbers));

        Thread waiter = new Thread(() -> show(one::awaitFlag));
        waiter.start();
        Thread.sleep(100);
        one.isDone = true;
        waiter.join();
    }
}
