package winnow.workloads.mutator;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** Exceptions thrown by code and by the VM, with and without stack traces, through finally blocks and locks. */
public final class Exceptions implements Workload {
    /** An exception used for control flow, as parsers and interpreters do: it has no stack trace. */
    private static final class Escape extends Exception {
        private static final long serialVersionUID = 1L;

        final int value;

        Escape(int value) {
            super(null, null, false, false);
            this.value = value;
        }
    }

    private final int rounds;
    private final Object[] operands = {1, "text", null};
    private int unwound;

    public Exceptions(Setup setup) {
        rounds = setup.pick(4_000, 500_000, 5_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(rounds);
        Digest digest = new Digest();
        unwound = 0;
        for (int round = 0; round < rounds; round++) {
            try {
                digest.add(descend(rng.below(8), rng.below(8)));
            } catch (Escape e) {
                digest.add(e.value);
            } catch (IllegalStateException e) {
                digest.add(e.getMessage());
            } catch (RuntimeException e) {
                digest.add(e.getClass().getName().length());
            }
        }
        return digest.add(unwound).value();
    }

    private int descend(int depth, int choice) throws Escape {
        if (depth == 0) {
            return act(choice);
        }
        try {
            return 1 + descend(depth - 1, choice);
        } finally {
            unwound++;
        }
    }

    /** Choices 0 to 3 fail in the VM: a division by zero, a bad cast, a null and an index out of range. */
    private synchronized int act(int choice) throws Escape {
        if (choice < 4) {
            return (Integer) operands[choice] / choice;
        }
        if (choice == 4) {
            throw new IllegalStateException("refused");
        }
        if (choice < 7) {
            throw new Escape(unwound);
        }
        return choice;
    }
}
