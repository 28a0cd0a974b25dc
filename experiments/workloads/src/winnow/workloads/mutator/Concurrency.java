package winnow.workloads.mutator;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/** Tasks in a fork-join pool update shared maps, queues, atomics and locks. Every update commutes with the others. */
public final class Concurrency implements Workload {
    private static final int KEYS = 1_024;
    private static final int STRIPES = 64;
    private static final int UPDATES_PER_TASK = 4_000;

    private static final class Stripe {
        final Lock lock = new ReentrantLock();
        long total;
    }

    private static final class Shared {
        final Map<Integer, LongAdder> counts = new ConcurrentHashMap<>();
        final Map<Integer, Long> sums = new ConcurrentSkipListMap<>();
        final Queue<Integer> queue = new ConcurrentLinkedQueue<>();
        final AtomicLong dequeued = new AtomicLong();
        final Stripe[] stripes = new Stripe[STRIPES];

        Shared() {
            for (int i = 0; i < STRIPES; i++) {
                stripes[i] = new Stripe();
            }
        }

        /** Returns the sum of the keys that it used. */
        long update(Rng rng) {
            long total = 0;
            for (int i = 0; i < UPDATES_PER_TASK; i++) {
                int key = rng.below(KEYS);
                total += key;
                counts.computeIfAbsent(key, unused -> new LongAdder()).increment();
                sums.merge(key % STRIPES, (long) key, Long::sum);
                queue.add(key);
                dequeued.addAndGet(queue.remove());
                Stripe stripe = stripes[key % STRIPES];
                stripe.lock.lock();
                try {
                    stripe.total += key;
                } finally {
                    stripe.lock.unlock();
                }
            }
            return total;
        }
    }

    private final int threads;
    private final int tasks;

    public Concurrency(Setup setup) {
        threads = setup.threads();
        tasks = setup.pick(8, 1_000, 10_000);
    }

    @Override
    public long iterate() {
        Shared shared = new Shared();
        ForkJoinPool pool = new ForkJoinPool(threads);
        long total = sumOfTasks(shared, pool, 0, tasks).join();
        pool.shutdown();
        WrongResult.checkEqual("the sum of dequeued keys", total, shared.dequeued.get());
        Digest digest = new Digest();
        for (int i = 0; i < STRIPES; i++) {
            WrongResult.checkEqual("a total kept under a lock", shared.sums.get(i), shared.stripes[i].total);
            digest.add(shared.stripes[i].total);
        }
        for (int key = 0; key < KEYS; key++) {
            digest.add(shared.counts.get(key).sum());
        }
        return digest.value();
    }

    private static CompletableFuture<Long> sumOfTasks(Shared shared, ForkJoinPool pool, int from, int to) {
        if (to - from == 1) {
            return CompletableFuture.supplyAsync(() -> shared.update(new Rng(from)), pool);
        }
        int middle = (from + to) / 2;
        return sumOfTasks(shared, pool, from, middle).thenCombine(sumOfTasks(shared, pool, middle, to), Long::sum);
    }
}
