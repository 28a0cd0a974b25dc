package winnow.workloads;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import winnow.Measurement;

/** Runs the iterations of one workload, checks each, and prints the lines that runners look for. */
final class Harness {
    private final Options options;
    private final Catalog.Entry entry;
    private final Setup setup;
    /** Null while unknown: no checksum is recorded for a resized workload, so its first iteration sets it. */
    private Long expected;

    Harness(Options options) throws IOException, UsageError {
        this.options = options;
        entry = Catalog.find(options.name);
        refuseIf(options.threads != 0 && entry.threads == 0, "-t", "its number of threads is fixed");
        refuseIf(options.scale != 1 && !entry.group.equals("gc"), "--scale", "it is not a GC kernel");
        refuseIf(options.rate != 0 && !entry.servesRequests, "--rate", "it serves no requests");
        refuseIf(options.requests != 0 && !entry.servesRequests, "--requests", "it serves no requests");
        refuseIf(options.latency && !entry.servesRequests, "--latency", "it serves no requests");
        setup = new Setup(options, options.threads != 0 ? options.threads : entry.threads);
        expected = options.expected;
        if (expected == null && options.scale == 1 && options.requests == 0) {
            expected = Catalog.recordedChecksum(entry.name, options.size);
        }
    }

    private void refuseIf(boolean condition, String option, String reason) throws UsageError {
        if (condition) {
            throw new UsageError(option + " does not apply to " + entry.name + ": " + reason);
        }
    }

    void run() throws Throwable {
        try {
            Workload workload = instantiate();
            for (int iteration = 1; iteration <= options.iterations; iteration++) {
                if (iteration == options.iterations) {
                    Measurement.begin();
                }
                long start = System.nanoTime();
                long checksum = workload.iterate();
                long end = System.nanoTime();
                Measurement.end();
                check(checksum);
                report(iteration, start, end);
            }
        } finally {
            setup.deleteScratch();
        }
    }

    private Workload instantiate() throws Throwable {
        ClassLoader loader = entry.group.equals("apps")
                ? new ApplicationLoader(entry.jars) : Harness.class.getClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            return (Workload) loader.loadClass(entry.className).getConstructor(Setup.class).newInstance(setup);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private void check(long checksum) {
        if (expected == null) {
            expected = checksum;
        }
        if (checksum != expected) {
            throw new WrongResult(
                    "the checksum is " + Long.toHexString(checksum) + ", expected " + Long.toHexString(expected));
        }
    }

    private void report(int iteration, long start, long end) {
        String verdict = "completed warmup " + iteration;
        if (iteration == options.iterations) {
            verdict = "PASSED";
            System.out.println("checksum " + Long.toHexString(expected));
            System.out.println("measured from " + start + " to " + end + " nsec");
            if (options.latency) {
                System.out.println(new Latency(setup.requests()).report());
            }
        }
        long millis = (end - start) / 1_000_000;
        System.out.println("===== Winnow " + entry.name + " " + verdict + " in " + millis + " msec =====");
    }
}
