package winnow.workloads.gc;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * A random graph that never changes. One {@code System.gc()} shows what a live byte costs, and the collections after
 * it, in which nothing survives, show whether a young pause grows with the old generation. Only the graph scales.
 */
public final class Ballast implements Workload {
    private static final int GARBAGE_LENGTH = 254;

    private static final class Node {
        final Node previous;
        final Node other;
        final int number;

        Node(Node previous, Node other, int number) {
            this.previous = previous;
            this.other = other;
            this.number = number;
        }
    }

    private final int count;
    private final int garbageArrays;
    private int[] garbage; // a field, so that no compiler removes the allocation

    public Ballast(Setup setup) {
        count = setup.pickScaled(60_000, 1_100_000, 16_000_000);
        garbageArrays = setup.pick(20_000, 2_000_000, 20_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(count);
        Node[] nodes = new Node[count];
        nodes[0] = new Node(null, null, 0);
        for (int i = 1; i < count; i++) {
            nodes[i] = new Node(nodes[i - 1], nodes[rng.below(i)], i);
        }
        System.gc();
        for (int i = 0; i < garbageArrays; i++) {
            garbage = new int[GARBAGE_LENGTH];
        }
        Digest digest = new Digest();
        for (int i = 1; i < count; i++) {
            WrongResult.checkEqual("the number of a node's predecessor", i - 1, nodes[i].previous.number);
            digest.add(nodes[i].other.number);
        }
        return digest.value();
    }
}
