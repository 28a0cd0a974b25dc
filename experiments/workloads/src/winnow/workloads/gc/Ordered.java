package winnow.workloads.gc;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * A persistent search tree, of which some past versions are kept. An update copies a path, so references lead from
 * young objects to old ones, and a node lives the longer the farther it is from the root.
 */
public final class Ordered implements Workload {
    private static final int VERSIONS = 32;
    private static final int UPDATES_PER_VERSION = 500;

    private static final class Node {
        final Node left;
        final Node right;
        final int key;
        final long value;

        Node(Node left, Node right, int key, long value) {
            this.left = left;
            this.right = right;
            this.key = key;
            this.value = value;
        }
    }

    private final int keys;
    private final int updates;

    public Ordered(Setup setup) {
        keys = setup.pickScaled(40_000, 700_000, 12_000_000);
        updates = setup.pickScaled(30_000, 1_200_000, 12_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(keys);
        Node root = build(0, keys);
        Node[] versions = new Node[VERSIONS];
        long[] totals = new long[VERSIONS];
        long total = 0;
        for (int i = 0; i < updates; i++) {
            int amount = rng.below(1000);
            root = add(root, rng.below(keys), amount);
            total += amount;
            if (i % UPDATES_PER_VERSION == 0) {
                int version = i / UPDATES_PER_VERSION % VERSIONS;
                versions[version] = root;
                totals[version] = total;
            }
        }
        Digest digest = new Digest();
        for (int version = 0; version < VERSIONS; version += VERSIONS / 4) {
            WrongResult.checkEqual("the sum of a past version", totals[version], sum(versions[version]));
            digest.add(totals[version]);
        }
        return digest.add(sum(root)).value();
    }

    private static Node build(int from, int to) {
        int middle = (from + to) >>> 1;
        return from == to ? null : new Node(build(from, middle), build(middle + 1, to), middle, 0);
    }

    private static Node add(Node node, int key, int amount) {
        return new Node(
            key < node.key ? add(node.left, key, amount) : node.left,
            key > node.key ? add(node.right, key, amount) : node.right,
            node.key,
            key == node.key ? node.value + amount : node.value);
    }

    private static long sum(Node node) {
        return node == null ? 0 : node.value + sum(node.left) + sum(node.right);
    }
}
