package winnow.workloads.mutator;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** Static recursion, accessors, type tests, and virtual and interface calls with one or many receivers. */
public final class Calls implements Workload {
    private interface Expression {
        int evaluate(int x);
    }

    private static final class Variable implements Expression {
        @Override
        public int evaluate(int x) {
            return x;
        }
    }

    private static final class Constant implements Expression {
        private final int value;

        Constant(int value) {
            this.value = value;
        }

        @Override
        public int evaluate(int x) {
            return value;
        }
    }

    private abstract static class Binary implements Expression {
        private Expression left;
        private Expression right;

        abstract int combine(int a, int b);

        Expression left() {
            return left;
        }

        Expression right() {
            return right;
        }

        @Override
        public final int evaluate(int x) {
            return combine(left().evaluate(x), right().evaluate(x));
        }
    }

    private static final class Sum extends Binary {
        @Override
        int combine(int a, int b) {
            return a + b;
        }
    }

    private static final class Product extends Binary {
        @Override
        int combine(int a, int b) {
            return a * (b | 1);
        }
    }

    private static final class Difference extends Binary {
        @Override
        int combine(int a, int b) {
            return a - b;
        }
    }

    private final int rounds;
    private final Expression tree = grow(new Rng(1), 9);

    public Calls(Setup setup) {
        rounds = setup.pick(500, 100_000, 1_000_000);
    }

    private static Expression grow(Rng rng, int depth) {
        if (depth == 0) {
            return rng.below(2) == 0 ? new Variable() : new Constant(rng.below(100));
        }
        int kind = rng.below(3);
        Binary node = kind == 0 ? new Sum() : kind == 1 ? new Product() : new Difference();
        node.left = grow(rng, depth - 1);
        node.right = grow(rng, depth - 1);
        return node;
    }

    @Override
    public long iterate() {
        Digest digest = new Digest();
        for (int round = 0; round < rounds; round++) {
            digest.add(tree.evaluate(round)).add(countSums(tree)).add(fibonacci(14 + round % 3));
        }
        return digest.value();
    }

    private static int countSums(Expression expression) {
        if (!(expression instanceof Binary)) {
            return 0;
        }
        Binary node = (Binary) expression;
        return (node instanceof Sum ? 1 : 0) + countSums(node.left()) + countSums(node.right());
    }

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
}
