package winnow.workloads;

import java.nio.charset.StandardCharsets;

/** The entry point of {@code workloads.jar}: turns what happened into a message and an exit status. */
public final class Main {
    private static final int FAILED = 1;
    private static final int BAD_USAGE = 2;
    private static final int WRONG_RESULT = 3;

    /** Encoded in advance, for a heap that other threads keep too full to print a stack trace. */
    private static final byte[] OUT_OF_MEMORY = "java.lang.OutOfMemoryError\n".getBytes(StandardCharsets.US_ASCII);

    private Main() {}

    public static void main(String[] arguments) {
        int status = FAILED;
        try {
            status = run(arguments);
        } catch (OutOfMemoryError e) {
            System.err.write(OUT_OF_MEMORY, 0, OUT_OF_MEMORY.length);
            System.err.flush();
        }
        // Some applications leave threads behind.
        System.exit(status);
    }

    private static int run(String[] arguments) {
        try {
            Options options = new Options(arguments);
            if (options.help) {
                System.out.println(Options.USAGE);
            } else if (options.list) {
                System.out.println("Workloads:" + Catalog.listing());
            } else {
                new Harness(options).run();
            }
            return 0;
        } catch (UsageError e) {
            System.err.println("Error: " + e.getMessage());
            return BAD_USAGE;
        } catch (WrongResult e) {
            System.err.println("Validation FAILED: " + e.getMessage());
            return WRONG_RESULT;
        } catch (Throwable e) {
            e.printStackTrace();
            return FAILED;
        }
    }
}
