package winnow.workloads.mutator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** The everyday classes of {@code java.util}: lists, maps, sets and queues of boxed numbers. */
public final class Containers implements Workload {
    private static final int ELEMENTS = 4_000;

    private final int rounds;

    public Containers(Setup setup) {
        rounds = setup.pick(5, 600, 6_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(rounds);
        Digest digest = new Digest();
        for (int round = 0; round < rounds; round++) {
            List<Integer> values = new ArrayList<>();
            for (int i = 0; i < ELEMENTS; i++) {
                values.add(rng.below(ELEMENTS));
            }
            digest.add(hashed(values)).add(ordered(values)).add(queued(values));
            Collections.sort(values);
            digest.add(values.hashCode());
        }
        return digest.value();
    }

    private static long hashed(List<Integer> values) {
        Map<Integer, Integer> counts = new HashMap<>();
        Set<Integer> odd = new HashSet<>();
        for (Integer value : values) {
            counts.put(value, counts.getOrDefault(value, 0) + 1);
            if (!odd.add(value)) {
                odd.remove(value);
            }
        }
        long sum = odd.size();
        for (Map.Entry<Integer, Integer> entry : counts.entrySet()) {
            sum += (long) entry.getKey() * entry.getValue() * entry.getValue();
        }
        return sum;
    }

    private static long ordered(List<Integer> values) {
        NavigableMap<Integer, Integer> positions = new TreeMap<>();
        long sum = 0;
        for (int i = 0; i < values.size(); i++) {
            Map.Entry<Integer, Integer> below = positions.floorEntry(values.get(i));
            sum += below == null ? 0 : below.getValue();
            positions.put(values.get(i), i);
        }
        return sum;
    }

    private static long queued(List<Integer> values) {
        Queue<Integer> smallest = new PriorityQueue<>();
        Deque<Integer> recent = new ArrayDeque<>();
        long hash = 0;
        for (Integer value : values) {
            smallest.add(value);
            recent.addLast(value);
            if (recent.size() > 100) {
                hash = 31 * hash + smallest.remove() - recent.removeFirst();
            }
        }
        return hash;
    }
}
