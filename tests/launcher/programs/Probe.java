import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Phaser;

/** Does the one thing that its first argument names, for the command-line tests. */
public class Probe {
  static int depth;

  static void recurse() {
    depth++;
    recurse();
  }

  static int measureDepth() {
    depth = 0;
    try {
      recurse();
    } catch (StackOverflowError expected) {
      // The depth is the result.
    }
    return depth;
  }

  static void compareDepths() throws Exception {
    System.out.println(measureDepth());
    Thread other = new Thread(() -> System.out.println(measureDepth()));
    other.start();
    other.join();
  }

  static Thread lockBoth(String name, Object first, Object second, Phaser bothHoldOne) {
    Thread thread = new Thread(() -> {
      synchronized (first) {
        bothHoldOne.arriveAndAwaitAdvance();
        synchronized (second) {
          throw new AssertionError();
        }
      }
    }, name);
    thread.start();
    return thread;
  }

  static void deadlock() throws Exception {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
    Object text = new StringBuilder();
    Object list = new ArrayList<>();
    Phaser bothHoldOne = new Phaser(2);
    lockBoth("left", text, list, bothHoldOne);
    lockBoth("right", list, text, bothHoldOne);
    while (ManagementFactory.getThreadMXBean().findMonitorDeadlockedThreads() == null) Thread.yield();
    System.out.println("ready");
  }

  static void handleSignal() throws Exception {
    Phaser handled = new Phaser(2);
    sun.misc.Signal signal = new sun.misc.Signal("USR1");
    sun.misc.Signal.handle(signal, received -> {
      System.out.println(received);
      handled.arrive();
    });
    sun.misc.Signal.raise(signal);
    handled.arriveAndAwaitAdvance();
    sun.misc.Signal.handle(new sun.misc.Signal("SEGV"), received -> {});
  }

  static void survive(Runnable action) {
    try {
      action.run();
    } catch (OutOfMemoryError | UnsupportedOperationException e) {
      System.out.println(e);
    }
    System.out.println("carried on");
  }

  @SuppressWarnings({"deprecation", "removal"})
  public static void main(String[] arguments) throws Exception {
    List<String> rest = Arrays.asList(arguments).subList(1, arguments.length);
    List<Object> kept = new LinkedList<>();
    switch (arguments[0]) {
      case "echo" -> rest.forEach(System.out::println);
      case "properties" -> rest.forEach(name -> System.out.println(System.getProperty(name)));
      case "arguments" -> System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
      case "maps" -> System.out.print(Files.readString(Path.of("/proc/self/maps")));
      case "assertions" -> {
        for (String name : rest) System.out.println(Class.forName(name).desiredAssertionStatus());
        ClassLoader.getSystemClassLoader().setClassAssertionStatus("Other", true);
        System.out.println(Probe.class.desiredAssertionStatus());
      }
      case "exit" -> System.exit(Integer.parseInt(rest.get(0)));
      case "halt" -> Runtime.getRuntime().halt(Integer.parseInt(rest.get(0)));
      case "throw" -> throw new IllegalStateException("uncaught");
      case "recurse" -> recurse();
      case "depths" -> compareDepths();
      case "fill" -> { while (true) kept.add(new long[100]); }
      case "direct" -> survive(() -> { while (true) kept.add(ByteBuffer.allocateDirect(1 << 20)); });
      case "huge-thread" -> survive(() -> new Thread(null, null, "huge", Long.MAX_VALUE).start());
      case "suspend" -> survive(() -> Thread.currentThread().suspend());
      case "open" -> String.class.getDeclaredField("value").setAccessible(true);
      case "deadlock" -> deadlock();
      case "signal" -> handleSignal();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }
}
