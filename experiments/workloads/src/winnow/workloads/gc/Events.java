package winnow.workloads.gc;

import java.util.PriorityQueue;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * A discrete-event simulation. Delays are spread over many powers of two, so objects die at every age, and the queue
 * keeps moving references about within one old array.
 */
public final class Events implements Workload {
    private static final int DELAY_BITS = 24;
    private static final int LONGEST_PAYLOAD = 24;

    private static final class Event implements Comparable<Event> {
        final long time;
        final int number;
        final int[] payload;

        Event(long now, int number, Rng rng) {
            time = now + 1 + rng.below(2 << rng.below(DELAY_BITS));
            this.number = number;
            payload = new int[1 + rng.below(LONGEST_PAYLOAD)];
            payload[payload.length - 1] = number;
        }

        @Override
        public int compareTo(Event other) {
            return time != other.time ? Long.compare(time, other.time) : Integer.compare(number, other.number);
        }
    }

    private final int pending;
    private final int steps;

    public Events(Setup setup) {
        pending = setup.pickScaled(15_000, 250_000, 5_000_000);
        steps = setup.pickScaled(100_000, 4_000_000, 40_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(pending);
        PriorityQueue<Event> queue = new PriorityQueue<>();
        for (int number = 0; number < pending; number++) {
            queue.add(new Event(0, number, rng));
        }
        Digest digest = new Digest();
        for (int step = 0; step < steps; step++) {
            Event event = queue.remove();
            WrongResult.checkEqual("an event's payload", event.number, event.payload[event.payload.length - 1]);
            digest.add(event.number);
            queue.add(new Event(event.time, pending + step, rng));
        }
        return digest.value();
    }
}
