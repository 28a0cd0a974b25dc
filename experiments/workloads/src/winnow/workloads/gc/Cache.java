package winnow.workloads.gc;

import java.util.LinkedHashMap;
import java.util.Map;
import winnow.workloads.RequestLog;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * A large LRU cache that serves requests. Each miss hangs a young entry from an old table and evicts an old one, and
 * each hit rewrites old links. A partition is used by one thread, so hits and misses do not depend on timing.
 */
public final class Cache implements Workload, Shards.Task {
    private static final int PARTITIONS = 64;
    private static final int LOOKUPS_PER_REQUEST = 24;

    private static final class Partition extends LinkedHashMap<Long, long[]> {
        private static final long serialVersionUID = 1L;

        private final int capacity;
        private final transient Rng rng;

        Partition(int capacity, int seed) {
            super(16, 0.75f, true);
            this.capacity = capacity;
            rng = new Rng(seed);
            for (long key = capacity - 1; key >= 0; key--) {
                put(key, compute(key));
            }
        }

        @Override
        protected boolean removeEldestEntry(Map.Entry<Long, long[]> eldest) {
            return size() > capacity;
        }

        /** Returns a checksum of the values served and of which lookups missed. */
        long serve() {
            long checksum = 0;
            for (int i = 0; i < LOOKUPS_PER_REQUEST; i++) {
                long key = rng.skewedBelow(capacity + capacity / 2);
                long[] value = get(key);
                if (value == null) {
                    value = compute(key);
                    put(key, value);
                    checksum += i;
                }
                long[] response = value.clone();
                WrongResult.checkEqual("a cached value", Rng.mix(key), response[0] + response[response.length - 1]);
                checksum += response[0];
            }
            return checksum;
        }

        private static long[] compute(long key) {
            long[] value = new long[4 + (int) (key % 24)];
            value[0] = Rng.mix(key) - key;
            value[value.length - 1] = key;
            return value;
        }
    }

    private final int threads;
    private final int capacity;
    private final int rounds;
    private final RequestLog log;

    public Cache(Setup setup) {
        threads = Math.min(setup.threads(), PARTITIONS);
        capacity = setup.pickScaled(200, 4_000, 64_000);
        rounds = setup.requestsPerClient(PARTITIONS, setup.pickScaled(120, 2_400, 12_000));
        log = setup.requestLog(rounds * PARTITIONS);
    }

    @Override
    public long iterate() throws Exception {
        return Shards.run(threads, threads, this);
    }

    @Override
    public long runShard(int thread) {
        Partition[] partitions = new Partition[PARTITIONS];
        for (int i = thread; i < PARTITIONS; i += threads) {
            partitions[i] = new Partition(capacity, i);
        }
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            for (int i = thread; i < PARTITIONS; i += threads) {
                int request = i * rounds + round;
                log.start(request);
                checksum += partitions[i].serve();
                log.end(request);
            }
        }
        return checksum;
    }
}
