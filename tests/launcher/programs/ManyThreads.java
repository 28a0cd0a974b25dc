import java.nio.file.*;

/** 20,000 short threads leave resident memory flat. */
public class ManyThreads {
  static long residentKibibytes() throws Exception {
    System.gc();
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4;
  }

  static int count;

  static void run(int threads) throws Exception {
    Thread[] batch = new Thread[8];
    for (int started = 0; started < threads; started += batch.length) {
      for (int i = 0; i < batch.length; i++) {
        batch[i] = new Thread(() -> { synchronized (ManyThreads.class) { count += new int[10].length; } });
        batch[i].start();
      }
      for (Thread thread : batch) thread.join();
    }
  }

  public static void main(String[] arguments) throws Exception {
    run(4000);
    long before = residentKibibytes();
    run(20_000);
    long growth = residentKibibytes() - before;
    System.out.println(count + (growth < 3000 ? " flat" : " grew by " + growth + "K"));
  }
}
