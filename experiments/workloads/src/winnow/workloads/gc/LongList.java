package winnow.workloads.gc;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * One long singly linked list, used as a queue. Tracing it offers no parallelism and nothing to prefetch, and a
 * recursive tracer overflows its stack.
 */
public final class LongList implements Workload {
    private static final int SCRATCH_LENGTH = 7;

    private static final class Link {
        final long value;
        Link next;

        Link(long value, Link next) {
            this.value = value;
            this.next = next;
        }
    }

    private final int length;
    private final int steps;

    public LongList(Setup setup) {
        length = setup.pickScaled(80_000, 1_200_000, 16_000_000);
        steps = setup.pickScaled(250_000, 8_000_000, 80_000_000);
    }

    @Override
    public long iterate() {
        Link head = new Link(Rng.mix(0), null);
        Link tail = head;
        for (int i = 1; i < length; i++) {
            tail.next = new Link(Rng.mix(i), null);
            tail = tail.next;
        }
        Digest digest = new Digest();
        for (long step = 0; step < steps; step++) {
            tail.next = new Link(Rng.mix(length + step), null);
            tail = tail.next;
            Link oldest = head;
            head = oldest.next;
            // A dead link in the old generation would otherwise keep all its successors alive.
            oldest.next = null;
            WrongResult.checkEqual("the oldest value", Rng.mix(step), oldest.value);
            digest.add(sumOfScratchList(oldest.value));
        }
        long position = steps;
        for (Link link = head; link != null; link = link.next) {
            WrongResult.checkEqual("a remaining value", Rng.mix(position++), link.value);
        }
        WrongResult.checkEqual("the list's length", length, position - steps);
        return digest.value();
    }

    private static long sumOfScratchList(long value) {
        Link list = null;
        for (int i = 0; i < SCRATCH_LENGTH; i++) {
            list = new Link(value >>> i, list);
        }
        long sum = 0;
        for (Link link = list; link != null; link = link.next) {
            sum += link.value;
        }
        return sum;
    }
}
