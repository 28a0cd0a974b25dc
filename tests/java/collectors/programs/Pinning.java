import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Collections of every kind go on while native code holds a pointer into an array, young or old. */
public class Pinning {
  static Object[] neighbours;
  static Object garbage;

  static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans()
        .stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  static void pin(int length, boolean old) throws InterruptedException {
    neighbours = new Object[20_000];
    Arrays.setAll(neighbours, index -> new int[index == 10_000 ? length : 10]);
    int[] array = (int[]) neighbours[10_000];
    if (old)
      System.gc();
    // So its region is sparse, and asks to be evacuated.
    for (int index = 0; index < neighbours.length; index++) {
      if (index % 20 != 0)
        neighbours[index] = null;
    }

    ByteBuffer flags = ByteBuffer.allocateDirect(2);
    Thread holder = new Thread(() -> Natives.incrementWhilePinned(array, flags));
    holder.start();
    while (flags.get(0) == 0) Thread.sleep(1);
    for (int round = 0; round < 2; round++) {
      for (long end = collections() + 4; collections() < end;) garbage = new byte[30_000];
      System.gc();
    }
    flags.put(1, (byte) 1);
    holder.join();
    if (!Arrays.stream(array).allMatch(element -> element == 1))
      throw new AssertionError("a pinned array moved");
  }

  public static void main(String[] args) throws InterruptedException {
    for (int length : new int[] {100, 100_000}) {
      pin(length, false);
      pin(length, true);
    }
    System.out.println("nothing moved");
  }
}
