import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Thread states, joins, interrupts, parking, uncaught exceptions and the end of the VM. */
public class ThreadLifecycle {
  interface Body {
    void run() throws Exception;
  }

  static Thread start(Body body) {
    Thread thread = new Thread(() -> {
      try {
        body.run();
      } catch (Exception e) {
        System.out.println(e + ", flag " + Thread.currentThread().isInterrupted());
      }
    });
    thread.start();
    return thread;
  }

  static void await(Thread thread, Thread.State state) {
    while (thread.getState() != state) Thread.yield();
  }

  static void interruptIn(Thread.State state, Body body) throws Exception {
    Thread thread = start(body);
    await(thread, state);
    System.out.println(state + " in " + thread.getStackTrace()[0].getMethodName());
    thread.interrupt();
    thread.join();
    System.out.println(thread.getState() + " " + thread.isAlive() + " " + thread.getStackTrace().length);
  }

  static int depth;

  static void recurse() {
    depth++;
    recurse();
  }

  static int depthWithStack(long bytes) throws Exception {
    depth = 0;
    Thread thread = new Thread(null, ThreadLifecycle::recurse, "deep", bytes);
    thread.setUncaughtExceptionHandler((t, e) -> System.out.println(t.getName() + " " + e));
    thread.start();
    thread.join();
    return depth;
  }

  public static void main(String[] arguments) throws Exception {
    Thread main = Thread.currentThread();
    System.out.println(main + " " + main.getThreadGroup().getParent().getName() + " " + main.getId());
    System.out.println(new Thread().getState());

    Object lock = new Object();
    interruptIn(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
    interruptIn(Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
    interruptIn(Thread.State.WAITING, () -> { while (!Thread.interrupted()) LockSupport.park(); });
    interruptIn(Thread.State.TIMED_WAITING, () -> { while (!Thread.interrupted()) LockSupport.parkUntil(Long.MAX_VALUE); });
    interruptIn(Thread.State.TIMED_WAITING, () -> { while (!Thread.interrupted()) LockSupport.parkNanos(Long.MAX_VALUE); });

    Thread blocked;
    synchronized (lock) {
      blocked = start(() -> { synchronized (lock) { System.out.println("entered " + Thread.holdsLock(lock)); } });
      await(blocked, Thread.State.BLOCKED);
    }
    blocked.join();

    // Neither sleep nor wait takes the permit, and a deadline in the past does not block.
    LockSupport.unpark(main);
    Thread.sleep(1);
    synchronized (lock) { lock.wait(1); }
    LockSupport.park();
    LockSupport.parkUntil(0);
    LockSupport.parkUntil(Long.MIN_VALUE);
    main.interrupt();
    LockSupport.park();
    try {
      Thread.sleep(0);
    } catch (InterruptedException e) {
      System.out.println(e + " " + main.isInterrupted());
    }

    // An unpark that follows start() at once must not be lost, and one that races with the end must be harmless.
    for (int i = 0; i < 500; i++) {
      Thread brief = new Thread(LockSupport::park);
      brief.start();
      LockSupport.unpark(brief);
      while (brief.isAlive()) {
        brief.interrupt();
        LockSupport.unpark(brief);
        Thread.yield();
      }
    }

    System.out.println("a larger stack goes deeper: " + (depthWithStack(256 << 10) < depthWithStack(8 << 20)));

    String[] names = Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toArray(String[]::new);
    System.out.println(Arrays.asList(names).containsAll(Arrays.asList("main", "Reference Handler", "Finalizer", "Signal Dispatcher")));

    CountDownLatch never = new CountDownLatch(1);
    Thread daemon = new Thread(() -> { while (never.getCount() > 0) new Object().hashCode(); });
    daemon.setDaemon(true);
    daemon.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    start(() -> {
      main.join();
      System.out.println("outlived main");
    });
  }
}
