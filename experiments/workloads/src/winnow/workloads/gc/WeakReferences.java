package winnow.workloads.gc;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * A table of weak references, a quarter of whose targets are also held strongly. When the others are cleared is up
 * to the collector, so only the strong ones enter the checksum; the rest must be either intact or cleared.
 */
public final class WeakReferences implements Workload {
    private static final int STRONG_ONE_IN = 4;
    private static final int QUEUED_ONE_IN = 64;
    private static final int TARGET_LENGTH = 14;

    private static final class Handle extends WeakReference<long[]> {
        final long stamp;

        Handle(long[] target, ReferenceQueue<long[]> queue) {
            super(target, queue);
            stamp = target[0];
        }
    }

    private final int slots;
    private final int steps;

    public WeakReferences(Setup setup) {
        slots = setup.pickScaled(20_000, 300_000, 4_000_000);
        steps = setup.pickScaled(200_000, 4_000_000, 40_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(slots);
        ReferenceQueue<long[]> queue = new ReferenceQueue<>();
        Handle[] weak = new Handle[slots];
        long[][] strong = new long[slots][];
        Digest digest = new Digest();
        for (int step = 0; step < steps; step++) {
            // The first pass fills the table. After it, a few slots change often and most of them seldom.
            int slot = step < slots ? step : rng.skewedBelow(rng.skewedBelow(slots) + 1);
            if (step >= slots) {
                digest.add(check(weak[slot], strong[slot]));
            }
            long[] target = new long[TARGET_LENGTH];
            target[0] = rng.next();
            strong[slot] = rng.below(STRONG_ONE_IN) == 0 ? target : null;
            boolean queued = step % QUEUED_ONE_IN == 0;
            weak[slot] = new Handle(target, queued ? queue : null);
            if (queued) {
                drain(queue);
            }
        }
        for (int slot = 0; slot < slots; slot++) {
            digest.add(check(weak[slot], strong[slot]));
        }
        return digest.value();
    }

    private static long check(Handle handle, long[] held) {
        long[] target = handle.get();
        if (held != null && target != held) {
            throw new WrongResult("a weak reference lost a target that is strongly reachable");
        }
        if (target != null) {
            WrongResult.checkEqual("a target's stamp", handle.stamp, target[0]);
        }
        return held == null ? 0 : held[0];
    }

    private static void drain(ReferenceQueue<long[]> queue) {
        for (Reference<? extends long[]> handle = queue.poll(); handle != null; handle = queue.poll()) {
            if (handle.get() != null) {
                throw new WrongResult("a weak reference was enqueued without being cleared");
            }
        }
    }
}
