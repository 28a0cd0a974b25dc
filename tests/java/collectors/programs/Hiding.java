import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/**
 * While cycles run back to back, threads move the only references to old objects about, by every path that needs a
 * barrier. Each path has objects of its own, so that another's barrier cannot make up for it.
 */
public class Hiding {
  static class Holder implements Cloneable {
    Object value;
    final Object[] array = new Object[1];

    Object copied() throws CloneNotSupportedException {
      return ((Holder) clone()).value;
    }
  }

  /** Puts a value in a holder, and returns what was there. */
  interface Path {
    Object swap(Holder holder, Object value) throws Exception;
  }

  interface Step {
    void take(SplittableRandom random) throws Exception;
  }

  static final int COUNT = 2000;
  static final List<Step> steps = new ArrayList<>();
  static final ReferenceQueue<Object> queue = new ReferenceQueue<>();
  static final Holder contested = new Holder();
  static Object shared;
  static volatile boolean done;

  static void require(boolean condition) {
    if (!condition)
      throw new AssertionError("an object was lost");
  }

  static int[] payload(int id) {
    return new int[] {id, ~id};
  }

  static int[] checked(Object payload) {
    int[] pair = (int[]) payload;
    require(pair.length == 2 && pair[0] == ~pair[1]);
    return pair;
  }

  static Step mover(Path path) throws Exception {
    Holder[] holders = new Holder[COUNT];
    for (int index = 0; index < COUNT; index++) path.swap(holders[index] = new Holder(), payload(index));
    return random -> {
      Holder first = holders[random.nextInt(COUNT / 2)];
      Holder second = holders[COUNT / 2 + random.nextInt(COUNT / 2)];
      int[] moved = checked(path.swap(first, null));
      require(path.swap(first, path.swap(second, random.nextInt(200) == 0 ? moved.clone() : moved)) == null);
    };
  }

  static Object swapField(Holder holder, Object value) {
    Object old = holder.value;
    holder.value = value;
    return old;
  }

  static Object swapInAThreadThatExits(Holder holder, Object value) throws InterruptedException {
    Object old = holder.value;
    Thread thread = new Thread(() -> holder.value = value);
    thread.start();
    thread.join();
    return old;
  }

  /** An object is held strongly now and then, and in between only by what `revive` asks. */
  static Step reviver(IntFunction<Object> revive) {
    Holder[] holders = new Holder[COUNT];
    Arrays.setAll(holders, index -> new Holder());
    return random -> {
      int index = random.nextInt(COUNT);
      if (random.nextInt(10) != 0)
        return;
      Object revived = revive.apply(index);
      Object held = swapField(holders[index], holders[index].value == null ? revived : null);
      require(held == null || held == revived);
    };
  }

  static void addSteps() throws Exception {
    Field field = Holder.class.getDeclaredField("value");
    VarHandle handle = MethodHandles.lookup().unreflectVarHandle(field);
    List<Path> paths = List.of(Hiding::swapField,
        (holder, value) -> {
          Object old = holder.array[0];
          holder.array[0] = value;
          return old;
        },
        (holder, value) -> {
          shared = holder.value;
          holder.value = value;
          Object old = shared;
          shared = null;
          return old;
        },
        (holder, value) -> {
          Object old = holder.array.clone()[0];
          System.arraycopy(new Object[] {value}, 0, holder.array, 0, 1);
          return old;
        },
        (holder, value) -> {
          Object old = holder.array[0];
          Arrays.fill(holder.array, value);
          return old;
        },
        (holder, value) -> handle.getAndSet(holder, value),
        (holder, value) -> handle.compareAndExchange(holder, holder.copied(), value),
        (holder, value) -> {
          Object old = field.get(holder);
          field.set(holder, value);
          return old;
        },
        (holder, value) -> {
          Object old = Array.get(holder.array, 0);
          Array.set(holder.array, 0, value);
          return old;
        },
        (holder, value) -> {
          long global = Natives.newGlobal(holder.value, false);
          Natives.setField(holder, field, value);
          return Natives.takeGlobal(global, false);
        },
        (holder, value) -> {
          Object old = holder.array[0];
          Natives.setElement(holder.array, 0, value);
          return old;
        },
        // Its header changes while it is marked or moved.
        (holder, value) -> {
          if (value == null)
            return swapField(holder, null);
          synchronized (value) {
            int hash = value.hashCode();
            Object old = swapField(holder, value);
            require(value.hashCode() == hash);
            return old;
          }
        });
    for (Path path : paths) steps.add(mover(path));

    WeakReference<?>[] weak = new WeakReference<?>[COUNT];
    steps.add(reviver(index -> {
      Object referent = weak[index] != null ? weak[index].get() : null;
      if (referent == null)
        weak[index] = new WeakReference<>(referent = payload(index), queue);
      while (queue.poll() != null) {
      }
      require(checked(referent)[0] == index);
      return referent;
    }));
    long[] globals = new long[COUNT];
    steps.add(reviver(index -> {
      Object referent = globals[index] != 0 ? Natives.takeGlobal(globals[index], true) : null;
      if (referent == null)
        referent = payload(index);
      globals[index] = Natives.newGlobal(referent, true);
      return checked(referent);
    }));
    steps.add(reviver(index -> Integer.toString(index).intern()));
  }

  /** Two threads overwrite one field, each keeping what it read there. */
  static Step racer() throws Exception {
    contested.value = payload(0);
    Holder[] holders = new Holder[COUNT];
    for (int index = 0; index < COUNT; index++) swapField(holders[index] = new Holder(), payload(index));
    return random -> {
      Holder own = holders[random.nextInt(COUNT)];
      own.value = swapField(contested, random.nextInt(200) == 0 ? payload(0) : checked(own.value));
    };
  }

  static Thread repeat(List<Step> own) {
    Thread thread = new Thread(() -> {
      try {
        for (SplittableRandom random = new SplittableRandom(own.size()); !done;) {
          for (Step step : own) step.take(random);
        }
      } catch (Throwable thrown) {
        thrown.printStackTrace();
        System.exit(1);
      }
    });
    thread.start();
    return thread;
  }

  public static void main(String[] args) throws Exception {
    addSteps();
    steps.add(racer());
    boolean[] filled = {false};
    Step exiting =
        mover((holder, value) -> filled[0] ? swapInAThreadThatExits(holder, value) : swapField(holder, value));
    filled[0] = true;
    List<Thread> threads = List.of(repeat(steps), repeat(List.of(racer())), repeat(List.of(exiting)));
    for (int cycle = Integer.parseInt(args[0]); cycle > 0; cycle--) System.gc();
    done = true;
    for (Thread thread : threads) thread.join();
    System.out.println("nothing was lost");
  }
}
