package winnow.workloads.mutator;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;

/** A producer locks each object that it makes, and a consumer locks it next: the worst case for biased locking. */
public final class HandOver implements Workload {
    private static final int BATCH = 1_000;

    private static final class Parcel {
        private long weight;

        synchronized long add(long more) {
            weight += more;
            return weight;
        }
    }

    private final BlockingQueue<Parcel[]> queue = new ArrayBlockingQueue<>(16);
    private final int batches;

    public HandOver(Setup setup) {
        batches = setup.pick(50, 1_000, 20_000);
    }

    @Override
    public long iterate() throws Exception {
        return Shards.run(2, 2, role -> role == 0 ? produce() : consume());
    }

    private long produce() throws InterruptedException {
        for (int batch = 0; batch < batches; batch++) {
            Parcel[] parcels = new Parcel[BATCH];
            for (int i = 0; i < BATCH; i++) {
                parcels[i] = new Parcel();
                parcels[i].add(batch ^ i);
            }
            queue.put(parcels);
        }
        return 0;
    }

    private long consume() throws InterruptedException {
        long checksum = 0;
        for (int batch = 0; batch < batches; batch++) {
            for (Parcel parcel : queue.take()) {
                checksum = 31 * checksum + parcel.add(1);
            }
        }
        return checksum;
    }
}
