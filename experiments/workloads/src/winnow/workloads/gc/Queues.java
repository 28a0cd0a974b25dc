package winnow.workloads.gc;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * Producers pass batches of messages to consumers, which keep some for a while. Objects are allocated by one thread
 * and dropped by another, and those that are kept die in the order of their birth.
 */
public final class Queues implements Workload, Shards.Task {
    private static final int BATCH_LENGTH = 128;
    private static final int QUEUE_CAPACITY = 64;
    private static final int KEEP_ONE_IN = 8;

    private static final class Message {
        final long id;
        final int[] body;
        final Message next;

        Message(long id, Message next) {
            this.id = id;
            this.next = next;
            body = new int[2 + (int) (id % 13)];
            body[body.length - 1] = (int) Rng.mix(id);
        }
    }

    private final int pairs;
    private final int batches;
    private final int keptBatches;
    private final BlockingQueue<Message> queue = new LinkedBlockingQueue<>(QUEUE_CAPACITY);

    public Queues(Setup setup) {
        pairs = Math.max(1, setup.threads() / 2);
        batches = setup.pickScaled(4_000, 256_000, 2_000_000);
        keptBatches = setup.pickScaled(128, 2_560, 32_000);
    }

    @Override
    public long iterate() throws Exception {
        return Shards.run(2 * pairs, 2 * pairs, this);
    }

    @Override
    public long runShard(int thread) throws InterruptedException {
        return thread < pairs ? produce(thread) : consume(thread - pairs);
    }

    private long produce(int producer) throws InterruptedException {
        for (int batch = producer; batch < batches; batch += pairs) {
            Message head = null;
            for (int i = 0; i < BATCH_LENGTH; i++) {
                head = new Message((long) batch * BATCH_LENGTH + i, head);
            }
            queue.put(head);
        }
        return 0;
    }

    private long consume(int consumer) throws InterruptedException {
        Message[] kept = new Message[Math.max(1, keptBatches / pairs)];
        long checksum = 0;
        for (int taken = 0; taken * pairs + consumer < batches; taken++) {
            Message batch = queue.take();
            checksum += checkedSum(batch);
            if (taken % KEEP_ONE_IN == 0) {
                int slot = taken / KEEP_ONE_IN % kept.length;
                checkedSum(kept[slot]);
                kept[slot] = batch;
            }
        }
        return checksum;
    }

    private static long checkedSum(Message batch) {
        long sum = 0;
        for (Message message = batch; message != null; message = message.next) {
            int stamp = message.body[message.body.length - 1];
            WrongResult.checkEqual("a message's stamp", (int) Rng.mix(message.id), stamp);
            sum += stamp;
        }
        return sum;
    }
}
