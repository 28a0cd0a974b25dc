package winnow.workloads;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.concurrent.locks.LockSupport;

/**
 * The start and end of each request, kept outside the heap under test. Any thread may record, each request number
 * being used by one thread. A log of no requests records nothing and never reads the clock.
 *
 * <p>At a fixed rate, a thread's requests arrive evenly from its first on, however late it is with them. It sleeps until
 * the next one arrives, and that time is the request's start, so its latency includes the wait in the queue.
 */
public final class RequestLog {
    final LongBuffer starts;
    final LongBuffer ends;

    /** Between the requests of one thread, in nanoseconds; or zero. */
    final double interval;
    private final ThreadLocal<Arrivals> arrivals = new ThreadLocal<>();

    private final class Arrivals {
        private final long first = System.nanoTime();
        private long count;

        long awaitNext() {
            long arrival = first + (long) (interval * count++);
            for (long early = arrival - System.nanoTime(); early > 0; early = arrival - System.nanoTime()) {
                LockSupport.parkNanos(early);
            }
            return arrival;
        }
    }

    RequestLog(int count, double interval) {
        this.interval = interval;
        starts = count == 0 ? null : allocate(count);
        ends = count == 0 ? null : allocate(count);
    }

    static LongBuffer allocate(int count) {
        int bytes = Math.multiplyExact(count, Long.BYTES);
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder()).asLongBuffer();
    }

    public void start(int request) {
        if (starts != null) {
            starts.put(request, interval == 0 ? System.nanoTime() : awaitArrival());
        }
    }

    private long awaitArrival() {
        if (arrivals.get() == null) {
            arrivals.set(new Arrivals());
        }
        return arrivals.get().awaitNext();
    }

    public void end(int request) {
        if (ends != null) {
            ends.put(request, System.nanoTime());
        }
    }
}
