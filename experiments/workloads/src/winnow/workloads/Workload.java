package winnow.workloads;

/**
 * A program with generated input and a checked result. An implementation has a public constructor that takes a
 * {@link Setup} and prepares the input, which is not timed.
 */
public interface Workload {
    /**
     * Runs one timed iteration and returns its checksum, which must not depend on the VM, the collector, the number
     * of threads, their timing or earlier iterations.
     *
     * @throws WrongResult if the workload finds its own data damaged
     */
    long iterate() throws Exception;
}
