package winnow.workloads.mutator;

import java.util.Arrays;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * One thread allocates, and so asks for pauses, while the others run what is slowest to stop: long array copies and
 * counted loops. The figure of interest is the time to safepoint.
 */
public final class Safepoints implements Workload {
    private static final int LENGTH = 1 << 20;

    private final int threads;
    private final int allocations;
    private volatile boolean done;
    private byte[] garbage;

    public Safepoints(Setup setup) {
        threads = setup.threads();
        allocations = setup.pick(100_000, 10_000_000, 100_000_000);
    }

    @Override
    public long iterate() throws Exception {
        done = false;
        return Shards.run(threads, threads, role -> role == 0 ? allocate() : copyAndSum());
    }

    private long allocate() {
        long bytes = 0;
        for (int i = 0; i < allocations; i++) {
            garbage = new byte[512 + (i & 255)];
            bytes += garbage.length;
        }
        done = true;
        return bytes;
    }

    private long copyAndSum() {
        int[] from = new int[LENGTH];
        int[] to = new int[LENGTH];
        for (int round = 0; !done; round++) {
            Arrays.fill(from, round);
            System.arraycopy(from, 0, to, 0, LENGTH);
            long sum = 0;
            for (int value : to) {
                sum += value;
            }
            WrongResult.checkEqual("the sum of a copy", (long) round * LENGTH, sum);
        }
        return 0;
    }
}
