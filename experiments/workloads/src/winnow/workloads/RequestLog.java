package winnow.workloads;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * The start and end of each request, kept outside the heap under test. Any thread may record, each request number
 * being used by one thread. A log of no requests records nothing and never reads the clock.
 */
public final class RequestLog {
    final LongBuffer starts;
    final LongBuffer ends;

    RequestLog(int count) {
        starts = count == 0 ? null : allocate(count);
        ends = count == 0 ? null : allocate(count);
    }

    static LongBuffer allocate(int count) {
        int bytes = Math.multiplyExact(count, Long.BYTES);
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder()).asLongBuffer();
    }

    public void start(int request) {
        if (starts != null) {
            starts.put(request, System.nanoTime());
        }
    }

    public void end(int request) {
        if (ends != null) {
            ends.put(request, System.nanoTime());
        }
    }
}
