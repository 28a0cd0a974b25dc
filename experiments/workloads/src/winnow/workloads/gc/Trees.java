package winnow.workloads.gc;

import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/** Short-lived binary trees of many sizes, beside a forest that lives throughout. Nearly everything dies young. */
public final class Trees implements Workload, Shards.Task {
    private static final int FOREST_DEPTH = 12;
    private static final int MIN_DEPTH = 4;

    private static final class Node {
        final Node left;
        final Node right;
        final int value;

        Node(int depth, int value) {
            left = depth == 0 ? null : new Node(depth - 1, value + 1);
            right = depth == 0 ? null : new Node(depth - 1, value - 1);
            this.value = value;
        }

        long sum() {
            return left == null ? value : value + left.sum() + right.sum();
        }
    }

    private final int threads;
    private final int forestSize;
    private final int maxDepth;
    private final int shards;

    public Trees(Setup setup) {
        threads = setup.threads();
        forestSize = setup.pickScaled(8, 128, 2048);
        maxDepth = setup.pick(12, 16, 18);
        shards = setup.pickScaled(32, 256, 512);
    }

    @Override
    public long iterate() throws Exception {
        Node[] forest = new Node[forestSize];
        for (int i = 0; i < forest.length; i++) {
            forest[i] = new Node(FOREST_DEPTH, i);
        }
        long checksum = Shards.run(threads, shards, this);
        for (int i = 0; i < forest.length; i++) {
            checksum += checkedSum(forest[i], FOREST_DEPTH, i);
        }
        return checksum;
    }

    /** Allocates about as many nodes at each depth. */
    @Override
    public long runShard(int shard) {
        Rng rng = new Rng(shard);
        long checksum = 0;
        for (int depth = MIN_DEPTH; depth <= maxDepth; depth += 2) {
            for (int trees = 1 << (maxDepth - depth); trees > 0; trees--) {
                int value = rng.below(1 << 20);
                checksum += checkedSum(new Node(depth, value), depth, value);
            }
        }
        return checksum;
    }

    /** Siblings differ from their parent by +1 and -1, so a tree's values average to its root's. */
    private static long checkedSum(Node tree, int depth, int rootValue) {
        long sum = tree.sum();
        WrongResult.checkEqual("a tree's sum", ((2L << depth) - 1) * rootValue, sum);
        return sum;
    }
}
