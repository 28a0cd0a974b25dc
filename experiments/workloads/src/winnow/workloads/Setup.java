package winnow.workloads;

import java.io.File;
import java.io.IOException;

/** What the harness gives a workload: its parameters, a scratch folder and a place to record requests. */
public final class Setup {
    private final Options options;
    private final int threads;
    private File scratch;
    private RequestLog requests;

    Setup(Options options, int threads) {
        this.options = options;
        this.threads = threads;
    }

    /** Chooses a parameter by the input size. */
    public int pick(int small, int standard, int large) {
        return new int[] {small, standard, large}[options.size.ordinal()];
    }

    /** As {@link #pick}, for a parameter that grows with {@code --scale}. */
    public int pickScaled(int small, int standard, int large) {
        return Math.multiplyExact(pick(small, standard, large), options.scale);
    }

    public int threads() {
        return threads;
    }

    /** An empty folder, which the harness deletes after the last iteration. */
    public File scratch() throws IOException {
        if (scratch == null) {
            // Files.createTempDirectory would load the security providers into the heap under test.
            File folder = new File(System.getProperty("java.io.tmpdir"), "winnow-workload-" + System.nanoTime());
            if (!folder.mkdir()) {
                throw new IOException("cannot create the scratch folder " + folder);
            }
            scratch = folder;
        }
        return scratch;
    }

    /** How many requests each of {@code clients} makes: {@code usual}, or its share of {@code --requests}. */
    public int requestsPerClient(int clients, int usual) {
        return options.requests == 0 ? usual : (options.requests - 1) / clients + 1;
    }

    /** The log for a workload that serves {@code count} requests per iteration. */
    public RequestLog requestLog(int count) {
        requests = new RequestLog(options.latency ? count : 0, options.rate == 0 ? 0 : 1e9 * threads / options.rate);
        return requests;
    }

    RequestLog requests() {
        return requests;
    }

    void deleteScratch() {
        if (scratch != null) {
            delete(scratch);
        }
    }

    private static void delete(File file) {
        if (file.isDirectory()) {
            for (File child : file.listFiles()) {
                delete(child);
            }
        }
        file.delete();
    }
}
