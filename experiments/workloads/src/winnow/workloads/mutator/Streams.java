package winnow.workloads.mutator;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Words;
import winnow.workloads.Workload;

/** Queries over sales with streams, lambdas, method references and collectors. */
public final class Streams implements Workload {
    private static final class Sale {
        final String product;
        final int region;
        final int cents;

        Sale(Words words, Rng rng) {
            product = words.word(rng);
            region = rng.below(12);
            cents = rng.below(10_000);
        }

        String product() {
            return product;
        }

        int cents() {
            return cents;
        }
    }

    private final List<Sale> sales;
    private final int rounds;

    public Streams(Setup setup) {
        Words words = new Words(300);
        Rng rng = new Rng(1);
        sales = Stream.generate(() -> new Sale(words, rng)).limit(2_000).collect(Collectors.toList());
        rounds = setup.pick(20, 4_000, 40_000);
    }

    @Override
    public long iterate() {
        Digest digest = new Digest();
        for (int round = 0; round < rounds; round++) {
            int threshold = round * 37 % 5_000;
            digest.add(revenueByRegion(threshold).toString()).add(dearestProducts(round % 12));
            digest.add(sales.stream().flatMapToInt(sale -> IntStream.of(sale.region, sale.cents))
                    .filter(value -> value > threshold).asLongStream().map(value -> value * value).sum());
            digest.add(sales.stream().map(Sale::product).distinct().mapToInt(String::length).reduce(0, Integer::sum));
        }
        return digest.value();
    }

    private Map<Integer, Long> revenueByRegion(int threshold) {
        return sales.stream().filter(sale -> sale.cents > threshold).collect(
                Collectors.groupingBy(sale -> sale.region, TreeMap::new, Collectors.summingLong(Sale::cents)));
    }

    private String dearestProducts(int region) {
        return sales.stream().filter(sale -> sale.region == region)
                .sorted(Comparator.comparingInt(Sale::cents).reversed().thenComparing(Sale::product))
                .limit(10).map(Sale::product).collect(Collectors.joining(","));
    }
}
