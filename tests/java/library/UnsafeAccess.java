// winnow-flags: -XX:-BackgroundCompilation
// stress: 1m
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/** Unsafe, on fields, statics, elements and native memory. */
public class UnsafeAccess {
  static final Unsafe U = Unsafe.getUnsafe();
  static final long Z = offset("z"), B = offset("b"), C = offset("c"), S = offset("s"), I = offset("i"),
      J = offset("j"),
      F = offset("f"), D = offset("d"), L = offset("l");
  static Object shared = "static";

  static class Fields {
    boolean z;
    byte b;
    char c;
    short s;
    int i = 5;
    long j;
    float f;
    double d;
    Object l;

    @Override
    public String toString() {
      return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
    }
  }

  static class Lazy {
    static {
      System.out.println("Lazy is initialised");
    }
  }

  static long offset(String name) {
    return U.objectFieldOffset(Fields.class, name);
  }

  static Object plain() {
    Fields o = new Fields();
    U.putBoolean(o, Z, true);
    U.putByte(o, B, (byte) -2);
    U.putCharVolatile(o, C, '\ufffe');
    U.putShortRelease(o, S, (short) -3);
    U.putIntOpaque(o, I, -4);
    U.putLongVolatile(o, J, -5L << 40);
    U.putFloatRelease(o, F, 1.5f);
    U.putDouble(o, D, -0.0);
    U.putReferenceVolatile(o, L, "text");
    return o + " " + Arrays.asList(U.getBooleanVolatile(o, Z), U.getByteAcquire(o, B), (int) U.getChar(o, C),
        U.getShort(o, S),
        U.getIntVolatile(o, I), U.getLong(o, J), U.getFloatVolatile(o, F), U.getDoubleAcquire(o, D),
        U.getReferenceAcquire(o, L));
  }

  static Object atomic() {
    Fields o = new Fields();
    return Arrays.asList(U.compareAndSetInt(o, I, 4, 6), U.compareAndExchangeInt(o, I, 5, 7), U.getAndAddInt(o, I, -9),
        U.getAndSetLong(o, J, 1L << 50), U.getAndAddLong(o, J, 1), U.compareAndSetByte(o, B, (byte) 0, (byte) -1),
        U.getAndAddShort(o, S, (short) -1), U.getAndBitwiseOrBoolean(o, Z, true), U.compareAndSetDouble(o, D, 0, 2),
        U.compareAndSetReference(o, L, "x", "y"), U.compareAndExchangeReference(o, L, null, "a"),
        U.getAndSetReference(o, L, "b"), o);
  }

  static Object memory() {
    byte[] bytes = new byte[24];
    long address = U.allocateMemory(16);
    U.setMemory(address, 16, (byte) 7);
    U.putLongUnaligned(null, address + 1, 0x0102030405060708L, true);
    address = U.reallocateMemory(address, 4096);
    U.copyMemory(null, address, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 16);
    U.copySwapMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 4, 16, 4);
    U.freeMemory(address);
    return Arrays.toString(bytes) + U.getIntUnaligned(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 3);
  }

  /** An old array that only Unsafe ever writes to, so a missing barrier loses its young elements. */
  static Object oldToYoung() {
    Object[] old = new Object[3000];
    System.gc();
    for (int i = 0; i < old.length; i++) {
      long at = Unsafe.ARRAY_OBJECT_BASE_OFFSET + (long) i * Unsafe.ARRAY_OBJECT_INDEX_SCALE;
      long[] young = new long[300];
      young[0] = i;
      switch (i / 1000) {
        case 0 -> U.putReference(old, at, young);
        case 1 -> U.compareAndSetReference(old, at, null, young);
        default -> U.getAndSetReference(old, at, young);
      }
    }
    return Arrays.stream(old).mapToLong(each -> ((long[]) each)[0]).sum();
  }

  public static void main(String[] args) throws Exception {
    Hot.show("plain", UnsafeAccess::plain);
    Hot.show("atomic", UnsafeAccess::atomic);
    Hot.show("memory", UnsafeAccess::memory);
    Forge.show("old to young", UnsafeAccess::oldToYoung);
    var field = UnsafeAccess.class.getDeclaredField("shared");
    Hot.show("static",
        () -> U.getAndSetReference(U.staticFieldBase(field), U.staticFieldOffset(field), "changed") + " " + shared);
    long referent = U.objectFieldOffset(Reference.class, "referent");
    Hot.show("referent", () -> U.getReference(new WeakReference<>("weak"), referent));

    long[] large = new long[300_000];
    Arrays.setAll(large, i -> i);
    U.copyMemory(large, Unsafe.ARRAY_LONG_BASE_OFFSET, large, Unsafe.ARRAY_LONG_BASE_OFFSET + 24,
        8L * (large.length - 3));
    U.setMemory(large, Unsafe.ARRAY_LONG_BASE_OFFSET + 5, 1_000_000, (byte) 1);
    System.out.println("long runs " + Arrays.hashCode(large));

    Hot.show("instance", () -> U.allocateInstance(Fields.class));
    for (Class<?> type : new Class<?>[] {Runnable.class, Number.class, int.class, int[].class, Class.class}) {
      Forge.show("instance of " + type, () -> U.allocateInstance(type));
    }
    Forge.show("not an array", () -> U.arrayBaseOffset(String.class));
    Forge.show("not an instance field", () -> U.objectFieldOffset(field));
    Forge.show("no field", () -> offset("absent"));
    Forge.show("too much", () -> U.allocateMemory(Long.MAX_VALUE / 2));
    Forge.show("throw", () -> { U.throwException(new Exception("unchecked")); return null; });
    System.out.println(U.shouldBeInitialized(Lazy.class));
    U.ensureClassInitialized(Lazy.class);
    System.out.println(U.shouldBeInitialized(Lazy.class));
    byte[] file = Forge.assemble("class p/Defined");
    Forge.show("define", () -> U.defineClass("p.Defined", file, 0, file.length, new Forge(), null));
    Forge.show("define past the end", () -> U.defineClass(null, file, 1, file.length, new Forge(), null));
  }
}
