package winnow.workloads.gc;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * One huge old array that holds the whole live set, and receives young objects at random places. A collector that
 * cannot split the array, or its remembered set, gives it all to one worker.
 */
public final class ReferenceArray implements Workload {
    private static final int CANDIDATES = 8;
    private static final int BLOCK = 64;
    private static final int STEPS_PER_MOVE = 256;

    private static final class Box {
        final int value;

        Box(int value) {
            this.value = value;
        }
    }

    private final int length;
    private final int steps;

    public ReferenceArray(Setup setup) {
        length = setup.pickScaled(100_000, 2_000_000, 32_000_000);
        steps = setup.pickScaled(150_000, 3_000_000, 30_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(length);
        Box[] array = new Box[length];
        long total = 0;
        for (int i = 0; i < length; i++) {
            array[i] = new Box(i);
            total += i;
        }
        for (int step = 0; step < steps; step++) {
            Box box = candidates(rng)[rng.below(CANDIDATES)];
            int slot = rng.below(length);
            total += (long) box.value - array[slot].value;
            array[slot] = box;
            if (step % STEPS_PER_MOVE == 0) {
                rotateBlock(array, rng.below(length - BLOCK));
            }
        }
        Digest digest = new Digest();
        long sum = 0;
        for (Box box : array) {
            sum += box.value;
            digest.add(box.value);
        }
        WrongResult.checkEqual("the sum of the array", total, sum);
        return digest.value();
    }

    /** All but one of these die at once. */
    private static Box[] candidates(Rng rng) {
        int first = (int) rng.next();
        Box[] boxes = new Box[CANDIDATES];
        for (int i = 0; i < CANDIDATES; i++) {
            boxes[i] = new Box(first + i);
        }
        return boxes;
    }

    /** Moves references with a bulk copy, which has a barrier of its own. */
    private static void rotateBlock(Box[] array, int start) {
        Box first = array[start];
        System.arraycopy(array, start + 1, array, start, BLOCK - 1);
        array[start + BLOCK - 1] = first;
    }
}
