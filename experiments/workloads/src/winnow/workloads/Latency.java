package winnow.workloads;

import java.nio.LongBuffer;

/**
 * Request latency as DaCapo Chopin defines it. Simple latency is end less start. Metered latency also charges a
 * request for the time that it would have queued, had requests arrived evenly over a window around it. If they did
 * arrive at a fixed rate, there is nothing to meter.
 */
final class Latency {
    private static final long SHORT_WINDOW_NS = 100_000_000;
    private static final String[] PERCENTILE_NAMES = {"p50", "p90", "p99", "p99.9", "p99.99", "max"};
    private static final long[] PER_TEN_THOUSAND = {5000, 9000, 9900, 9990, 9999, 10000};

    private final LongBuffer starts;
    private final LongBuffer ends;
    private final LongBuffer latencies;
    private final int count;
    private final boolean isFixedRate;

    /** Takes over the log, and reorders it by start. */
    Latency(RequestLog log) {
        isFixedRate = log.interval != 0;
        sort(log.starts, log.ends);
        // The first tenth is warm-up: a queue that forms before the code is compiled says nothing of the collector.
        int skipped = isFixedRate ? log.starts.capacity() / 10 : 0;
        starts = log.starts.duplicate().position(skipped).slice();
        ends = log.ends.duplicate().position(skipped).slice();
        count = starts.capacity();
        latencies = RequestLog.allocate(count);
    }

    String report() {
        if (isFixedRate) {
            return describe("fixed-rate", 0);
        }
        return describe("simple", 0) + "\n"
                + describe("metered-100ms", SHORT_WINDOW_NS) + "\n"
                + describe("metered-full", 2 * (starts.get(count - 1) - starts.get(0)));
    }

    private String describe(String kind, long window) {
        meter(window);
        sort(latencies, null);
        StringBuilder line = new StringBuilder("latency ").append(kind).append(" (nsec):");
        for (int i = 0; i < PERCENTILE_NAMES.length; i++) {
            int rank = (int) ((PER_TEN_THOUSAND[i] * count + 9999) / 10000);
            line.append(' ').append(PERCENTILE_NAMES[i]).append('=').append(latencies.get(rank - 1));
        }
        return line.toString();
    }

    /** Spreads the starts within half a window of each request evenly over that span. No window, no smoothing. */
    private void meter(long window) {
        int first = 0;
        int last = 0;
        for (int i = 0; i < count; i++) {
            long start = starts.get(i);
            long from = Math.max(start - window / 2, starts.get(0));
            long to = Math.min(start + window / 2, starts.get(count - 1));
            while (starts.get(first) < from) {
                first++;
            }
            while (last + 1 < count && starts.get(last + 1) <= to) {
                last++;
            }
            long smoothed = last == first ? start : from + (long) ((double) (to - from) * (i - first) / (last - first));
            latencies.put(i, ends.get(i) - Math.min(start, smoothed));
        }
    }

    /** A heap sort, because the library sorts only arrays in the Java heap. {@code values} follows {@code keys}. */
    private static void sort(LongBuffer keys, LongBuffer values) {
        int count = keys.capacity();
        for (int root = count / 2 - 1; root >= 0; root--) {
            siftDown(keys, values, root, count);
        }
        for (int end = count - 1; end > 0; end--) {
            swap(keys, 0, end);
            swap(values, 0, end);
            siftDown(keys, values, 0, end);
        }
    }

    private static void siftDown(LongBuffer keys, LongBuffer values, int root, int end) {
        int parent = root;
        for (int child = 2 * parent + 1; child < end; child = 2 * parent + 1) {
            if (child + 1 < end && keys.get(child + 1) > keys.get(child)) {
                child++;
            }
            if (keys.get(parent) >= keys.get(child)) {
                return;
            }
            swap(keys, parent, child);
            swap(values, parent, child);
            parent = child;
        }
    }

    private static void swap(LongBuffer buffer, int i, int j) {
        if (buffer != null) {
            long held = buffer.get(i);
            buffer.put(i, buffer.get(j));
            buffer.put(j, held);
        }
    }
}
