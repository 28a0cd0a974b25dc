package winnow.workloads;

/** A mistake that the user can put right, reported without a stack trace. */
final class UsageError extends Exception {
    private static final long serialVersionUID = 1L;

    UsageError(String message) {
        super(message);
    }
}
