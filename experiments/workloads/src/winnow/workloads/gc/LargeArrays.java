package winnow.workloads.gc;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * Primitive arrays from 16 KiB to 2 MiB, with random lifetimes. There is almost nothing to trace: the costs are
 * zeroing, copying and fragmentation.
 */
public final class LargeArrays implements Workload {
    private static final int MIN_LENGTH = 2048;
    private static final int STAMP_STRIDE = 127;
    private static final int KEEP_ONE_IN = 8;

    private final int slots;
    private final int doublings;
    private final int allocations;

    public LargeArrays(Setup setup) {
        slots = setup.pickScaled(24, 160, 2_400);
        doublings = setup.pick(4, 7, 7);
        allocations = setup.pickScaled(1_500, 20_000, 160_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(slots);
        long[][] kept = new long[slots][];
        for (int i = 0; i < slots; i++) {
            kept[i] = allocate(rng);
        }
        Digest digest = new Digest();
        for (int i = 0; i < allocations; i++) {
            long[] array = allocate(rng);
            digest.add(array.length);
            if (i % KEEP_ONE_IN == 0) {
                int slot = rng.below(slots);
                digest.add(checkedStamp(kept[slot]));
                kept[slot] = array;
            }
        }
        for (long[] array : kept) {
            digest.add(checkedStamp(array));
        }
        return digest.value();
    }

    private long[] allocate(Rng rng) {
        int least = MIN_LENGTH << rng.below(doublings);
        long[] array = new long[least + rng.below(least)];
        long stamp = rng.next();
        for (int i = 0; i < array.length; i += STAMP_STRIDE) {
            // Adding, not storing, also catches memory that was not zeroed.
            array[i] += stamp + i;
        }
        return array;
    }

    private static long checkedStamp(long[] array) {
        for (int i = 0; i < array.length; i += STAMP_STRIDE) {
            WrongResult.checkEqual("an array's stamp", array[0] + i, array[i]);
        }
        return array[0];
    }
}
