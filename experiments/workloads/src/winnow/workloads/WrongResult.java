package winnow.workloads;

/** The workload ran, but computed something that it cannot have computed on a correct VM. */
public final class WrongResult extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public WrongResult(String message) {
        super(message);
    }

    public static void checkEqual(String what, long expected, long actual) {
        if (expected != actual) {
            throw new WrongResult(what + " is " + actual + ", expected " + expected);
        }
    }
}
