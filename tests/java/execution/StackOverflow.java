// flags: -Xss512k
// stress: 1m
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Runaway recursion of every kind ends in an error that can be caught, with all locks released. */
@SuppressWarnings("removal")
public class StackOverflow {
  static final Object LOCK = new Object();
  static final Error LAST = new Error("out of retries");
  static MethodHandle handle;
  static IntUnaryOperator function;
  static int entered;
  static int left;

  static int plain(int depth) {
    return plain(depth + 1) + 1;
  }

  static double wide(long a, double b, Object c, long d, double e, Object f, long g, double h) {
    return wide(g, h, new int[1], a, b, c, d + 1, e) + a + b + c.hashCode() + d + e;
  }

  static synchronized void locked() {
    synchronized (LOCK) {
      locked();
    }
  }

  static void counted() {
    entered++;
    try {
      counted();
    } finally {
      left++;
    }
  }

  public static void reflective() throws Throwable {
    try {
      StackOverflow.class.getMethod("reflective").invoke(null);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  static void throughHandle() throws Throwable {
    handle.invokeExact();
  }

  static Object privileged() {
    return AccessController.doPrivileged((PrivilegedAction<Object>) StackOverflow::privileged);
  }

  /** Raises other exceptions at every depth near the limit. */
  static int faultOnTheWayUp(int[] none, int[] retries) {
    try {
      return faultOnTheWayUp(none, retries);
    } catch (StackOverflowError | NullPointerException e) {
      if (retries[0]-- > 0) return none.length;
      throw LAST;
    }
  }

  static void overflow(String title, Forge.Action action) {
    for (int round = 0; round < 3; round++) {
      try {
        action.run();
      } catch (Throwable e) {
        while (e.getCause() != null) e = e.getCause();
        System.out.println(title + ": " + e + " " + Thread.holdsLock(LOCK) + " "
            + Thread.holdsLock(StackOverflow.class));
      }
    }
  }

  public static void main(String[] args) throws Throwable {
    handle = MethodHandles.lookup().findStatic(StackOverflow.class, "throughHandle", MethodType.methodType(void.class));
    function = x -> function.applyAsInt(x) + 1;
    List<Object> cycle = new ArrayList<>();
    cycle.add(List.of(cycle));
    // Loaded here, since a class whose initialiser overflows stays broken.
    new InvocationTargetException(new NullPointerException());

    overflow("plain", () -> plain(0));
    overflow("wide", () -> wide(1, 2, LOCK, 3, 4, LOCK, 5, 6));
    overflow("locked", () -> { locked(); return null; });
    overflow("finally", () -> { counted(); return null; });
    overflow("lambda", () -> function.applyAsInt(0));
    overflow("library", cycle::hashCode);
    overflow("reflection", () -> { reflective(); return null; });
    overflow("handle", () -> { throughHandle(); return null; });
    overflow("privileged", StackOverflow::privileged);
    overflow("proxy", Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class},
        (self, method, none) -> self.toString())::toString);
    overflow("faults", () -> faultOnTheWayUp(null, new int[] {100}));
    System.out.println("every finally ran: " + (entered == left));

    try {
      plain(0);
    } catch (StackOverflowError e) {
      System.out.println(e.getStackTrace().length + " frames, at " + e.getStackTrace()[5]);
    }
    for (long size : new long[] {200 << 10, 16 << 20}) {
      Thread thread = new Thread(null, () -> overflow("thread", () -> plain(0)), "deep", size);
      thread.start();
      thread.join();
    }
  }
}
