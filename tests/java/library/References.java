// stress: 2m
import java.lang.ref.*;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Weak, soft and phantom references, finalizers, cleaners and the intern table. */
public class References {
  static final AtomicInteger FINALIZED = new AtomicInteger();
  static volatile Mortal risen;

  static class Mortal implements Cloneable {
    final int[] payload = {42};
    final boolean rises;

    Mortal(boolean rises, boolean fails) {
      this.rises = rises;
      if (fails) throw new IllegalStateException();
    }

    @Override
    public Object clone() throws CloneNotSupportedException {
      return super.clone();
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      if (rises) risen = this;
      FINALIZED.incrementAndGet();
      throw new IllegalStateException("ignored");
    }
  }

  static void await(String title, BooleanSupplier condition) throws InterruptedException {
    for (int tries = 0; tries < 2000 && !condition.getAsBoolean(); tries++) {
      System.gc();
      Thread.sleep(5);
    }
    System.out.println(title + ": " + condition.getAsBoolean());
  }

  static void makeMortals() throws CloneNotSupportedException {
    for (int i = 0; i < 500; i++) {
      new Mortal(false, false).clone();
      try {
        new Mortal(false, true);
      } catch (IllegalStateException expected) {
        // Object's constructor has run, so it is finalized all the same.
      }
    }
  }

  static List<Reference<Object>> watch(Object object, ReferenceQueue<Object> queue) {
    return List.of(new WeakReference<>(object), new PhantomReference<>(object, queue));
  }

  static List<Reference<Object>> watchRiser(ReferenceQueue<Object> queue) {
    return watch(new Mortal(true, false), queue);
  }

  static Throwable failInDroppedLoader() {
    try {
      new Forge().main("aconst_null; athrow").run();
      return null;
    } catch (Throwable thrown) {
      return thrown;
    }
  }

  public static void main(String[] args) throws Exception {
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    List<Object> strong = new ArrayList<>();
    List<WeakReference<Object>> weak = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      strong.add(new int[] {i});
      weak.add(new WeakReference<>(strong.get(i), queue));
    }
    for (int i = 0; i < 2000; i += 2) strong.set(i, null);
    await("half are cleared", () -> weak.stream().filter(each -> each.refersTo(null)).count() == 1000);
    for (int i = 0; i < 1000; i++) queue.remove();
    System.out.println("the rest follow their objects: "
        + (queue.poll() == null && weak.get(1999).get() == strong.get(1999)));
    weak.get(1).clear();
    System.out.println("by hand: " + weak.get(1).get() + " " + weak.get(3).enqueue() + " " + weak.get(3).enqueue()
        + " " + weak.get(3).get()
        + " " + (queue.poll() == weak.get(3)));

    SoftReference<Object> soft = new SoftReference<>(new int[1]);
    WeakReference<Object> behindSoft = new WeakReference<>(soft.get());
    System.gc();
    System.out.println("a fresh soft reference holds: " + (behindSoft.get() != null && soft.get() != null));

    makeMortals();
    await("each is finalized once", () -> FINALIZED.get() == 1500);
    List<Reference<Object>> watchers = watchRiser(queue);
    await("risen", () -> risen != null);
    System.gc();
    System.out.println("weak is cleared first: " + watchers.get(0).refersTo(null) + ", phantom waits: "
        + watchers.get(1).refersTo(risen)
        + ", intact: " + risen.payload[0] + ", get: " + watchers.get(1).get());
    risen = null;
    await("phantom", () -> watchers.get(1).refersTo(null));
    System.out.println("enqueued: " + (queue.remove() == watchers.get(1)) + ", finalized: " + FINALIZED);

    AtomicInteger cleaned = new AtomicInteger();
    Cleaner cleaner = Cleaner.create();
    for (int i = 0; i < 100; i++) cleaner.register(new Object(), cleaned::incrementAndGet);
    await("cleaned", () -> cleaned.get() == 100);
    Map<Object, Object> map = new WeakHashMap<>();
    for (int i = 0; i < 100; i++) map.put(i % 2 == 0 ? new Object() : strong.get(i), i);
    await("weak map", () -> map.size() == 50);

    String built = new StringBuilder("lit").append("eral \u20ac").toString();
    System.out.println("literals are interned: " + (built != "literal \u20ac" && built.intern() == "literal \u20ac"));
    List<String> kept = new ArrayList<>();
    for (int i = 0; i < 100_000; i++) {
      String interned = ("name " + i).intern();
      if (i % 100 == 0) kept.add(interned);
    }
    System.out.println("live strings stay: " + kept.stream().allMatch(each -> new String(each).intern() == each));
    WeakReference<String> dropped = new WeakReference<>(("dropped " + args.length).intern());
    await("dead strings go", () -> dropped.refersTo(null));

    int hash = strong.get(1).hashCode();
    Throwable thrown = failInDroppedLoader();
    for (int i = 0; i < 3; i++) System.gc();
    System.out.println("a hash survives moves: " + (hash == System.identityHashCode(strong.get(1))));
    System.out.println("a backtrace keeps its classes: " + thrown.getStackTrace()[0] + " " + thrown.getMessage());
    Reference.reachabilityFence(strong);
  }
}
