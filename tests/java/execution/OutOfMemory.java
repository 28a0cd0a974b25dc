// flags: -Xmx24m -XX:MaxDirectMemorySize=4m
// stress: 16m
import java.lang.ref.SoftReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A full heap raises OutOfMemoryError on every path that allocates, and the program can carry on. */
public class OutOfMemory {
  record Link(Link next, Object payload) {}

  static final Object LOCK = new Object();
  static Link kept;

  static void fill(Supplier<Object> payload) {
    synchronized (LOCK) {
      while (true) kept = new Link(kept, payload.get());
    }
  }

  static void exhaust(String title, Supplier<Object> payload) {
    try {
      fill(payload);
    } catch (OutOfMemoryError e) {
      kept = null;
      System.out.println(title + ": " + e.getMessage() + " " + Thread.holdsLock(LOCK));
    }
  }

  static int recurse() {
    return recurse() + 1;
  }

  public static void main(String[] args) throws Exception {
    try {
      System.out.println(new long[1 << 28].length);
    } catch (OutOfMemoryError e) {
      e.printStackTrace(System.out);
    }
    Forge.show("the largest length", () -> new byte[Integer.MAX_VALUE]);
    Forge.show("a size past 32 bits", () -> new long[Integer.MAX_VALUE - 8]);

    Object[] original = new Object[1000];
    exhaust("arrays", () -> new int[500]);
    exhaust("nested arrays", () -> new long[20][20]);
    exhaust("clones", original::clone);
    exhaust("reflection", () -> Array.newInstance(String.class, 30, 30));
    exhaust("strings", () -> "x".repeat(3000) + original.length);
    exhaust("exceptions", () -> new Object[] {new Exception(), new byte[1000]});

    try {
      fill(() -> new byte[2000]);
    } catch (OutOfMemoryError full) {
      try {
        recurse();
      } catch (StackOverflowError | OutOfMemoryError deep) {
        kept = null;
        System.out.println("overflow on a full heap");
      }
    }

    List<SoftReference<byte[]>> cache = new ArrayList<>();
    for (int i = 0; i < 200; i++) cache.add(new SoftReference<>(new byte[400_000]));
    System.out.println("soft references gave way: " + cache.stream().anyMatch(entry -> entry.get() == null));

    List<ByteBuffer> buffers = new ArrayList<>();
    Forge.show("direct", () -> {
      while (true) buffers.add(ByteBuffer.allocateDirect(1 << 20));
    });
    buffers.clear();
    System.out.println("direct memory came back: " + ByteBuffer.allocateDirect(3 << 20).capacity());
  }
}
