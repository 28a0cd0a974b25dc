package winnow.workloads;

/**
 * Runs numbered pieces of work on several threads. Their checksums are added, so the total does not depend on which
 * thread ran which shard, or when.
 */
public final class Shards {
    /** One piece of work, which returns its checksum. */
    public interface Task {
        long runShard(int shard) throws Exception;
    }

    private final Task task;
    private final int count;

    // Guarded by this.
    private int started;
    private int finished;
    private long sum;
    private Throwable failure;

    private Shards(Task task, int count) {
        this.task = task;
        this.count = count;
    }

    /**
     * Runs shards 0 to {@code count - 1} and returns the sum of their checksums. The first failure is thrown at once,
     * because the other shards may be waiting for the one that failed.
     */
    public static long run(int threads, int count, Task task) throws Exception {
        Shards shards = new Shards(task, count);
        for (int i = 0; i < threads; i++) {
            shards.new Worker(i).start();
        }
        return shards.await();
    }

    private synchronized long await() throws Exception {
        while (finished < count && failure == null) {
            wait();
        }
        if (failure instanceof Error) {
            throw (Error) failure;
        }
        if (failure != null) {
            throw (Exception) failure;
        }
        return sum;
    }

    private synchronized int claim() {
        return failure == null ? started++ : count;
    }

    private synchronized void finish(long checksum) {
        sum += checksum;
        if (++finished == count) {
            notifyAll();
        }
    }

    private synchronized void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
            notifyAll();
        }
    }

    private final class Worker extends Thread {
        Worker(int index) {
            super("shard-worker-" + index);
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                for (int shard = claim(); shard < count; shard = claim()) {
                    finish(task.runShard(shard));
                }
            } catch (Throwable cause) {
                fail(cause);
            }
        }
    }
}
