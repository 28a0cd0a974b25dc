import java.util.concurrent.locks.LockSupport;

/**
 * Runs a workload, and samples the bytes in use as it goes. The sampler allocates nothing, so between two samples with
 * no pause between them, any growth is the workload's progress.
 */
public class Progress {
  static final long[] times = new long[1 << 18];
  static final long[] used = new long[times.length];
  static volatile int samples;

  public static void main(String[] args) throws Exception {
    Runtime runtime = Runtime.getRuntime();
    Thread sampler = new Thread(() -> {
      for (; samples < times.length; samples++) {
        LockSupport.parkNanos(500_000);
        times[samples] = System.nanoTime();
        used[samples] = runtime.totalMemory() - runtime.freeMemory();
      }
    });
    sampler.setDaemon(true);
    sampler.start();
    runtime.addShutdownHook(new Thread(() -> {
      StringBuilder text = new StringBuilder();
      for (int index = 0, end = samples; index < end; index++) {
        text.append("sample ").append(times[index]).append(' ').append(used[index]).append('\n');
      }
      System.out.print(text);
    }));
    Class.forName("winnow.workloads.Main").getMethod("main", String[].class).invoke(null, (Object) args);
  }
}
