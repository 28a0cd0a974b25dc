package winnow.workloads.mutator;

import java.util.Arrays;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** Integer loops over arrays, where range checks, register allocation and the cost of a poll show. */
public final class ArrayLoops implements Workload {
    private static final int SIDE = 64;

    private final int rounds;

    public ArrayLoops(Setup setup) {
        rounds = setup.pick(5, 1_200, 12_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(rounds);
        int[][] matrix = new int[SIDE][SIDE];
        byte[] text = new byte[512];
        boolean[] composite = new boolean[60_000];
        Digest digest = new Digest();
        for (int round = 0; round < rounds; round++) {
            for (int[] row : matrix) {
                for (int i = 0; i < SIDE; i++) {
                    row[i] = rng.below(1000);
                }
            }
            for (int i = 0; i < text.length; i++) {
                text[i] = (byte) rng.below(4);
            }
            digest.add(sortedRowsHash(square(matrix))).add(editDistanceOfHalves(text));
            digest.add(countPrimes(composite, composite.length - round % 100));
        }
        return digest.value();
    }

    private static int[][] square(int[][] matrix) {
        int[][] product = new int[SIDE][SIDE];
        for (int i = 0; i < SIDE; i++) {
            for (int k = 0; k < SIDE; k++) {
                for (int j = 0; j < SIDE; j++) {
                    product[i][j] += matrix[i][k] * matrix[k][j];
                }
            }
        }
        return product;
    }

    private static long sortedRowsHash(int[][] matrix) {
        long hash = 0;
        for (int[] row : matrix) {
            Arrays.sort(row);
            hash = 31 * hash + Arrays.hashCode(row);
        }
        return hash;
    }

    private static int editDistanceOfHalves(byte[] text) {
        int half = text.length / 2;
        int[] costs = new int[half + 1];
        for (int j = 0; j <= half; j++) {
            costs[j] = j;
        }
        for (int i = 1; i <= half; i++) {
            int diagonal = costs[0];
            costs[0] = i;
            for (int j = 1; j <= half; j++) {
                int substitution = diagonal + (text[i - 1] == text[half + j - 1] ? 0 : 1);
                diagonal = costs[j];
                costs[j] = Math.min(substitution, Math.min(costs[j], costs[j - 1]) + 1);
            }
        }
        return costs[half];
    }

    private static int countPrimes(boolean[] composite, int limit) {
        Arrays.fill(composite, false);
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (!composite[n]) {
                count++;
                for (int multiple = 2 * n; multiple < limit; multiple += n) {
                    composite[multiple] = true;
                }
            }
        }
        return count;
    }
}
