import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** When and how classes are initialised (JVMS 5.5). */
public class Initialization {
  static int note(String name) {
    System.out.println("  initialising " + name);
    return 1;
  }

  interface Plain { int PLAIN = note("Plain"); }
  interface Top { int TOP = note("Top"); default void top() { } }
  interface Middle extends Top { int MIDDLE = note("Middle"); }
  interface Bottom extends Middle, Plain { int BOTTOM = note("Bottom"); default void bottom() { } }
  interface Alone extends Plain { int ALONE = note("Alone"); }
  static class Base { static int base = note("Base"); }
  static class Derived extends Base implements Bottom { static int derived = note("Derived"); }

  static class Ping { static int value = Pong.value + 1; }
  static class Pong { static int value = Ping.value + 10; }

  static class Faulty { static int value = Integer.parseInt("x"); }
  static class FaultyChild extends Faulty { }
  static class Fatal { static { if (note("Fatal") > 0) throw new AssertionError("as it is"); } }

  static class Constants {
    static final boolean Z = true;
    static final byte B = -2;
    static final char C = '\uffee';
    static final short S = -300;
    static final int I = 1 << 30;
    static final long J = Long.MIN_VALUE + 5;
    static final float F = -1.5f;
    static final double D = 1e-300;
    static final String TEXT = "é\0\ud83d\ude00";
  }

  static final CountDownLatch started = new CountDownLatch(1);
  static final AtomicInteger runs = new AtomicInteger();

  static class Slow {
    static int value;

    static {
      runs.incrementAndGet();
      started.countDown();
      for (int i = 0; i < 20; i++) Thread.yield();
      System.gc();
      value = 42;
    }
  }

  static int raceToInitialize() throws InterruptedException {
    AtomicInteger total = new AtomicInteger();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      boolean waits = i > 0;
      threads.add(new Thread(() -> {
        while (waits && started.getCount() > 0) Thread.yield();
        // Waiting for a class neither notices nor clears an interrupt.
        Thread.currentThread().interrupt();
        total.addAndGet(Slow.value + (Thread.interrupted() ? 0 : 1000));
      }));
    }
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    return total.get();
  }

  public static void main(String[] args) throws Exception {
    Forge.show("array and literal", () -> new Derived[1].length + Derived.class.getSimpleName());
    Forge.show("inherited static", () -> Derived.base);
    Forge.show("instance", () -> new Derived() != null);
    Forge.show("interface", () -> Alone.ALONE);
    Forge.show("cycle", () -> Ping.value + " " + Pong.value);
    for (int i = 0; i < 2; i++) {
      Forge.show("faulty", () -> Faulty.value);
      Forge.show("faulty child", FaultyChild::new);
      Forge.show("fatal", Fatal::new);
    }
    for (String name : "Z B C S I J F D TEXT".split(" ")) {
      Forge.show(name, () -> String.valueOf(Constants.class.getDeclaredField(name).get(null)).chars().boxed().toList());
    }
    Forge.show("interned", () -> Constants.class.getDeclaredField("TEXT").get(null) == Constants.TEXT);
    Forge.show("race", () -> raceToInitialize() + " " + runs);
    Forge.show("constant before initialiser", () -> new Forge().add("public class Main", "static x I: 5", "static y I",
        "static <clinit> ()V: getstatic Main x I; putstatic Main y I; return",
        "public static run ()Ljava/lang/Object;: getstatic Main y I; box; areturn").run());
  }
}
