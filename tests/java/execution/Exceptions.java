// winnow-flags: -XX:-BackgroundCompilation
// stress: 4m
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** The exceptions that the VM raises, their messages, and stack traces. */
public class Exceptions {
  static class Custom extends RuntimeException {
    Custom() {
      this(new IllegalStateException("inner"));
    }

    Custom(Throwable cause) {
      super("custom", cause);
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return super.fillInStackTrace();
    }
  }

  static class Copyable implements Cloneable {
    long number = 1L << 40;
    Object text = "text";

    Object copy() throws CloneNotSupportedException {
      Copyable copy = (Copyable) clone();
      return (copy != this) + " " + copy.number + copy.text;
    }
  }

  static Object copy(Object source, int from, Object target, int to, int length) {
    System.arraycopy(source, from, target, to, length);
    return Arrays.deepToString(new Object[] {target});
  }

  static int divide(int a, int b) {
    return a / b;
  }

  static int inlined(int[] array, int index) {
    return divide(array[index], index);
  }

  static Object trace(Runnable action) {
    try {
      action.run();
      return null;
    } catch (RuntimeException e) {
      return Arrays.toString(e.getStackTrace());
    }
  }

  static int depth(int more) {
    return more == 0 ? new Throwable().getStackTrace().length : depth(more - 1);
  }

  @SuppressWarnings("finally")
  static int overridden() {
    try {
      throw new Custom();
    } finally {
      return 2;
    }
  }

  static synchronized void throwLocked() {
    throw new Custom();
  }

  public static void main(String[] args) {
    int[] ints = {1, 2, 3, 4};
    Object text = "text";
    Hot.show("index", () -> ints[4]);
    Hot.show("negative index", () -> ints[Integer.MIN_VALUE] = 1);
    Hot.show("index before store check", () -> ((Object[]) new String[1])[1] = 1);
    Hot.show("store", () -> ((Object[]) new String[1])[0] = ints);
    Hot.show("size", () -> new long[-ints[2]]);
    Hot.show("inner size", () -> new long[2][-ints[2]]);
    Hot.show("division", () -> 1L % (ints[0] - 1));
    Hot.show("cast", () -> (Integer) text);
    Hot.show("cast to own class", () -> (Custom) text);
    Hot.show("cast of array", () -> (Runnable[]) (Object) new Custom[0]);
    Hot.show("cast to primitive array", () -> (long[]) (Object) ints);
    Hot.show("throw null", () -> {
      throw null;
    });
    Hot.show("lock null", () -> {
      synchronized (args.length == 0 ? null : text) {
        return 1;
      }
    });
    Hot.show("notify", () -> {
      text.notify();
      return 1;
    });
    Hot.show("wait", () -> {
      text.wait(1);
      return 1;
    });
    Hot.show("negative wait", () -> {
      text.wait(-1);
      return 1;
    });
    Hot.show("clone", () -> new Copyable().copy());
    Hot.show("no clone", () -> new Exceptions().clone());

    Object[] mixed = {"a", null, 3, "d"};
    Object[] subjects = {null, text, ints, new long[4], new String[4], mixed, new Integer[] {1, 2, 3, 4}};
    for (Object source : subjects) {
      for (Object target : subjects) Forge.show("arraycopy", () -> copy(source, 0, target, 0, 4));
    }
    int[][] ranges = {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {2, 0, 3}, {0, 2, 3}, {4, 4, 0}, {5, 0, 0}, {1, 1,
        Integer.MAX_VALUE},
        {0, 1, 3}, {1, 0, 3}};
    for (int[] range : ranges) {
      for (Supplier<Object> maker
          : List.<Supplier<Object>>of(() -> new char[] {'a', 'b', 'c', 'd'}, () -> new Long[] {1L, 2L, 3L, 4L})) {
        Hot.show("arraycopy " + Arrays.toString(range), () -> {
          Object array = maker.get();
          return copy(array, range[0], array, range[1], range[2]);
        });
      }
    }
    long[] large = new long[200_000];
    Arrays.setAll(large, i -> i);
    System.arraycopy(large, 0, large, 5, large.length - 5);
    System.arraycopy(large, 9, large, 2, large.length - 9);
    System.out.println("long overlapping copies " + Arrays.hashCode(large.clone()));

    Hot.show("trace through inlined calls", () -> trace(() -> inlined(ints, 0)));
    Hot.show("trace of a bounds check", () -> trace(() -> inlined(ints, 9)));
    Hot.show("trace of a native", () -> trace(() -> copy(ints, 3, ints, 0, 3)));
    Hot.show("trace without constructors", () -> trace(Exceptions::throwLocked));
    Hot.show("trace of a cause", () -> Arrays.toString(new Custom().getCause().getStackTrace()));
    Hot.show("trace through the library", () -> trace(() -> List.of(1).forEach(x -> Integer.parseInt("x"))));
    Hot.show("lock released", () -> trace(Exceptions::throwLocked) != null && Thread.holdsLock(Exceptions.class));
    Hot.show("finally", Exceptions::overridden);
    Forge.show("deep trace", () -> depth(2000));
    Forge.show("refilled",
        () -> Arrays.toString(((Supplier<Throwable>) Custom::new).get().fillInStackTrace().getStackTrace()));
    Forge.show("unwritable", () -> new Throwable("", null, false, false) {}.getStackTrace().length);
    Forge.show("own thread", () -> Arrays.toString(Thread.currentThread().getStackTrace()));
    try (AutoCloseable resource = Exceptions::throwLocked) {
      throw new Custom();
    } catch (Exception e) {
      e.printStackTrace(System.out);
    }
  }
}
