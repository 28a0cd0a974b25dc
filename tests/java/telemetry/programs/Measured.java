import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import winnow.Measurement;

/** Programs whose costs are known in advance. The first argument chooses one. */
public class Measured {
    static final class Node {
        Node left, right;
    }

    static Object live;
    static volatile Object sink;
    static volatile boolean isWatching, isDone;

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "gaps" -> gaps();
            case "known" -> knownAmounts();
            case "threads" -> threads();
            case "many" -> manyCollections();
            case "outrun" -> {
                live = list(1 << 21);
                Measurement.begin();
                churn(300);
            }
            case "services" -> services();
            case "tree" -> collectWith(tree(20));
            case "list" -> collectWith(list(1 << 20));
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    static void services() {
        // Locking an object that has a hash gives it a monitor.
        for (int i = 0; i < 300_000; i++) {
            Object object = new Object();
            object.hashCode();
            synchronized (object) {
                sink = object;
            }
        }
        Thread.getAllStackTraces();
        System.gc();
    }

    static Node tree(int depth) {
        Node node = new Node();
        if (depth > 1) {
            node.left = tree(depth - 1);
            node.right = tree(depth - 1);
        }
        return node;
    }

    static Node list(int length) {
        Node head = null;
        for (int i = 0; i < length; i++) {
            Node node = new Node();
            node.left = head;
            head = node;
        }
        return head;
    }

    static void churn(int megabytes) {
        for (int i = 0; i < megabytes << 12; i++) {
            sink = new byte[240];
        }
    }

    static void collectWith(Node root) {
        live = root;
        System.gc();
        Measurement.begin();
        for (int i = 0; i < 5; i++) {
            System.gc();
        }
    }

    /** Prints how many collections the management beans have seen. */
    static void manyCollections() {
        List<GarbageCollectorMXBean> beans = ManagementFactory.getGarbageCollectorMXBeans();
        System.gc();
        long count = 0;
        while (count < 100_000) {
            churn(50);
            count = 0;
            for (GarbageCollectorMXBean bean : beans) {
                count += bean.getCollectionCount();
            }
        }
        System.out.println(count);
    }

    /** Prints each gap that a spinning thread sees in the clock, and then each that a caller of System.gc() sees. */
    static void gaps() throws InterruptedException {
        long[] gaps = new long[400_000];
        Thread watcher = new Thread(() -> {
            long previous = System.nanoTime();
            isWatching = true;
            int count = 0;
            for (boolean isLast = false; !isLast; ) {
                isLast = isDone;
                long now = System.nanoTime();
                if (now - previous > 20_000) {
                    gaps[count++] = previous;
                    gaps[count++] = now;
                }
                previous = now;
            }
        });
        live = tree(18);
        watcher.start();
        while (!isWatching) {
            Thread.yield();
        }
        Measurement.begin();
        churn(100);
        System.gc();
        Measurement.end();
        isDone = true;
        watcher.join();
        StringBuilder text = new StringBuilder();
        for (int i = 0; gaps[i] != 0; i += 2) {
            text.append("watcher ").append(gaps[i]).append(' ').append(gaps[i + 1]).append('\n');
        }
        for (int i = 0; i < 15; i++) {
            long start = System.nanoTime();
            System.gc();
            long end = System.nanoTime();
            text.append("caller ").append(start).append(' ').append(end).append('\n');
        }
        System.out.print(text);
    }

    /** After a warm-up: 64 MB of garbage, half of it from a thread that ends, and 100,000 old-to-young stores. */
    static void knownAmounts() throws InterruptedException {
        Object[] old = new Object[100_000];
        live = new Object[] {old, tree(19)};
        Thread helper = new Thread(() -> churn(32));
        churn(50);
        System.gc();
        Measurement.begin();
        helper.start();
        churn(32);
        helper.join();
        for (int i = 0; i < old.length; i++) {
            old[i] = new Object();
        }
        System.gc();
        Measurement.end();
        churn(50);
    }

    /** Threads that allocate, and promote enough to start concurrent cycles. Some end, and one outlives main. */
    static void threads() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (String name : List.of("plain", "quote \" \\ \t", "\u00e9\u00e9\u00e9\u00e9\u00e9\u00e9\u00e9\u00e9\u00e9")) {
            threads.add(new Thread(() -> {
                Node[] kept = new Node[40];
                for (int i = 0; i < 5000; i++) {
                    kept[i % kept.length] = tree(12);
                }
            }, name));
        }
        Thread daemon = new Thread(() -> {
            while (true) {
                java.util.concurrent.locks.LockSupport.park();
            }
        }, "daemon");
        daemon.setDaemon(true);
        daemon.start();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        System.gc();
    }
}
