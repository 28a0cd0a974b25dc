// flags: --add-modules=jdk.incubator.foreign,jdk.incubator.vector
// stress: 1m
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/** The incubating memory segments and vectors. */
public class Segments {
  /** The segment is large enough to be unmapped when it is freed, so an access that outlived the close would crash. */
  static String closeUnderAReader() throws InterruptedException {
    ResourceScope scope = ResourceScope.newSharedScope();
    MemorySegment segment = MemorySegment.allocateNative(16 << 20, scope);
    CountDownLatch reading = new CountDownLatch(2000);
    String[] outcome = new String[1];
    Thread reader = new Thread(() -> {
      try {
        for (long i = 0; MemoryAccess.getLongAtIndex(segment, i & 0xFFFFF) == 0; i += 512) reading.countDown();
      } catch (IllegalStateException closed) {
        outcome[0] = "closed";
      }
    });
    reader.start();
    reading.await();
    while (scope.isAlive()) {
      try {
        scope.close();
      } catch (IllegalStateException busy) {
        Thread.yield();
      }
    }
    reader.join();
    return outcome[0];
  }

  public static void main(String[] args) throws Exception {
    for (int round = 0; round < 5; round++) System.out.println(closeUnderAReader());
    int[] numbers = {1, 2, 3, 4};
    MemoryAccess.setIntAtIndex(MemorySegment.ofArray(numbers), 2, 30);
    IntVector vector = IntVector.fromArray(IntVector.SPECIES_128, numbers, 0);
    System.out.println(Arrays.toString(vector.mul(vector).toArray()) + " " + vector.reduceLanes(VectorOperators.MAX));
  }
}
