package winnow.workloads.mutator;

import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;

/** Threads fight over one lock, with a little work inside it and a little outside. */
public final class ContendedLock implements Workload {
    private static final int SHARDS = 64;

    private static final class Histogram {
        final long[] counts = new long[8];

        synchronized void add(int value) {
            counts[value % counts.length] += value;
        }
    }

    private final int threads;
    private final int updatesPerShard;

    public ContendedLock(Setup setup) {
        threads = setup.threads();
        updatesPerShard = setup.pick(2_000, 200_000, 2_000_000);
    }

    @Override
    public long iterate() throws Exception {
        Histogram histogram = new Histogram();
        Shards.run(threads, SHARDS, shard -> {
            Rng rng = new Rng(shard);
            for (int i = 0; i < updatesPerShard; i++) {
                histogram.add(rng.below(1_000));
            }
            return 0;
        });
        long checksum = 0;
        for (long count : histogram.counts) {
            checksum = 31 * checksum + count;
        }
        return checksum;
    }
}
