package winnow.workloads.gc;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * A random graph, held by a single root, whose edges are swapped and whose nodes are replaced as a cursor goes round
 * it. Tracing it misses the cache at every edge. A ring through all nodes keeps the live set constant.
 */
public final class Graph implements Workload {
    private static final int TALLY_LENGTH = 32;

    private static final class Node {
        final int id;
        Node next;
        Node left;
        Node right;
        /** Set once this node has left the ring. Edges to it are repaired when they are next followed. */
        Node replacement;

        Node(int id) {
            this.id = id;
        }

        Node current() {
            Node node = this;
            while (node.replacement != null) {
                node = node.replacement;
            }
            return node;
        }
    }

    private final int nodes;
    private final int steps;

    public Graph(Setup setup) {
        nodes = setup.pickScaled(30_000, 600_000, 8_000_000);
        steps = setup.pickScaled(200_000, 3_000_000, 20_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(nodes);
        Node cursor = build(rng);
        Digest digest = new Digest();
        for (int step = 0; step < steps; step++) {
            swapEdges(cursor, (rng.below(2) == 0 ? cursor.left : cursor.right).current());
            digest.add(tally(cursor)[rng.below(TALLY_LENGTH)]);
            if (rng.below(2) == 0) {
                replaceNext(cursor);
            }
            cursor = cursor.next;
        }
        verify(cursor);
        return digest.value();
    }

    /** Each of the three edges is a random permutation, so every node is the target of exactly three. */
    private Node build(Rng rng) {
        Node[] all = new Node[nodes];
        for (int i = 0; i < nodes; i++) {
            all[i] = new Node(i);
        }
        Node[] shuffled = all.clone();
        shuffle(shuffled, rng);
        for (int i = 0; i < nodes; i++) {
            shuffled[i].next = shuffled[(i + 1) % nodes];
            all[i].left = shuffled[i];
        }
        shuffle(shuffled, rng);
        for (int i = 0; i < nodes; i++) {
            all[i].right = shuffled[i];
        }
        return all[0];
    }

    private static void shuffle(Node[] array, Rng rng) {
        for (int i = array.length - 1; i > 0; i--) {
            int j = rng.below(i + 1);
            Node held = array[i];
            array[i] = array[j];
            array[j] = held;
        }
    }

    /** The short-lived result of a query about a node. */
    private static long[] tally(Node node) {
        long[] sums = new long[TALLY_LENGTH];
        sums[node.left.id % TALLY_LENGTH] += node.right.id;
        sums[node.right.id % TALLY_LENGTH] += node.left.id;
        return sums;
    }

    private static void swapEdges(Node node, Node partner) {
        Node held = node.left.current();
        node.left = partner.right.current();
        partner.right = held;
        node.right = node.right.current();
    }

    private static void replaceNext(Node node) {
        Node old = node.next;
        Node fresh = new Node(old.id);
        fresh.next = old.next;
        fresh.left = old.left;
        fresh.right = old.right;
        old.next = null;
        old.left = null;
        old.right = null;
        old.replacement = fresh;
        node.next = fresh;
    }

    /** Swapping and replacing preserve every node's in-degree. */
    private void verify(Node start) {
        long count = 0;
        long balance = 0;
        Node node = start;
        do {
            count++;
            balance += Rng.mix(node.left.id) + Rng.mix(node.right.id) - 2 * Rng.mix(node.id);
            node = node.next;
        } while (node != start && count <= nodes);
        WrongResult.checkEqual("the length of the ring", nodes, count);
        WrongResult.checkEqual("the balance of edges and nodes", 0, balance);
    }
}
