// winnow-flags: -XX:-BackgroundCompilation
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Threads that would spin for hours without allocating or blocking must not hold up a collection. */
public class Polls {
  static long sink;

  static long tree(int depth) {
    return depth == 0 ? 1 : tree(depth - 1) + tree(depth - 1);
  }

  static void countedLoops() {
    long sum = 0;
    for (int i = 0; i < Integer.MAX_VALUE; i++) {
      for (int j = 0; j < Integer.MAX_VALUE; j++) sum += sum * i ^ j;
    }
    sink = sum;
  }

  static void throwsInALoop() {
    RuntimeException reused = new RuntimeException();
    while (true) {
      try {
        throw reused;
      } catch (RuntimeException e) {
        sink++;
      }
    }
  }

  static void searchesForHours() {
    String half = "a".repeat(1 << 20);
    sink = "a".repeat(1 << 23).indexOf(half + "b" + half);
  }

  public static void main(String[] args) throws Exception {
    List<Runnable> spinners = List.of(() -> sink = tree(60), Polls::countedLoops, Polls::throwsInALoop,
        Polls::searchesForHours, () -> {
      while (true) {}
    });
    CountDownLatch started = new CountDownLatch(spinners.size());
    List<Thread> threads = new ArrayList<>();
    for (Runnable spinner : spinners) {
      Thread thread = new Thread(() -> {
        started.countDown();
        spinner.run();
      });
      thread.setDaemon(true);
      thread.start();
      threads.add(thread);
    }
    started.await();
    for (int i = 0; i < 5; i++) {
      Thread.sleep(20);
      System.gc();
    }
    System.out.println("still spinning: " + threads.stream().filter(Thread::isAlive).count());
  }
}
