// stress: 256k
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/** Stores young objects into old ones by every path that needs a barrier, and reads them back after collections. */
public class SidePaths {
  /** Large enough that neighbours do not share a card, which would hide a missing barrier. */
  static class Holder implements Cloneable {
    volatile Object value;
    final long[] padding = new long[100];
    final Object[] array = new Object[300];

    Holder copy() throws CloneNotSupportedException {
      return (Holder) clone();
    }
  }

  interface Path {
    void store(Holder holder, int[] value) throws Throwable;
  }

  static final int MIDDLE = 150;
  static Object shared;
  static Object churn;

  static void check(String name, Path path) throws Throwable {
    Holder[] holders = new Holder[300];
    Arrays.setAll(holders, i -> new Holder());
    System.gc();
    for (int i = 0; i < holders.length; i++) {
      path.store(holders[i], new int[] {i});
      churn = new byte[3000];
    }
    long sum = 0;
    for (Holder holder : holders) sum = sum * 3
        + ((int[]) (holder.value != null ? holder.value : holder.array[MIDDLE]))[0];
    System.out.println(name + " " + sum);
  }

  public static void main(String[] args) throws Throwable {
    Field field = Holder.class.getDeclaredField("value");
    MethodHandle setter = MethodHandles.lookup().unreflectSetter(field);
    VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
    var updater = AtomicReferenceFieldUpdater.newUpdater(Holder.class, Object.class, "value");

    check("field", (holder, value) -> holder.value = value);
    check("element", (holder, value) -> holder.array[MIDDLE] = value);
    check("static", (holder, value) -> {
      shared = value;
      churn = new byte[3000];
      holder.value = shared;
    });
    check("arraycopy", (holder, value) -> System.arraycopy(new Object[] {null, value}, 0, holder.array, MIDDLE - 1, 2));
    check("arraycopy within", (holder, value) -> {
      holder.array[0] = value;
      System.arraycopy(holder.array, 0, holder.array, MIDDLE, MIDDLE);
      holder.array[0] = null;
    });
    check("checked arraycopy", (holder, value) -> {
      int[][] narrower = new int[1][];
      System.arraycopy(new Object[] {value}, 0, narrower, 0, 1);
      holder.value = narrower[0];
    });
    check("clone", (holder, value) -> {
      holder.value = value;
      holder.array[MIDDLE] = holder.copy().value;
      holder.value = null;
      holder.array[MIDDLE] = holder.array.clone()[MIDDLE];
    });
    check("reflected field", field::set);
    check("reflected element", (holder, value) -> Array.set(holder.array, MIDDLE, value));
    check("method handle", (holder, value) -> setter.invoke(holder, value));
    check("compare and set", (holder, value) -> updater.compareAndSet(holder, null, value));
    check("get and set", updater::getAndSet);
    check("release", (holder, value) -> element.setRelease(holder.array, MIDDLE, value));
  }
}
