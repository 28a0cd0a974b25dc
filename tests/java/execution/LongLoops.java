// arguments: 3
// full-arguments: 10
// flags: -Xmx256m
// winnow-flags: -XX:CompileThreshold=5 -XX:-BackgroundCompilation
// stress: 32m
import static java.nio.charset.StandardCharsets.*;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.zip.CRC32;
import jdk.internal.misc.Unsafe;

/**
 * The VM's own loops over long arrays poll, so their arrays move, and their attempts give up, in mid-run. One thread
 * runs each of them while another asks for collections. A second argument picks one, to measure time to safepoint.
 */
public class LongLoops {
  static final Unsafe UNSAFE = Unsafe.getUnsafe();
  static final int SHORT = 40;
  static final int LONG = Integer.getInteger("length", 100_000);
  static volatile boolean done;

  static String text(int length, char last) {
    return "a".repeat(length - 1) + last;
  }

  static Map<String, IntFunction<Object>> loops() {
    Map<String, IntFunction<Object>> loops = new LinkedHashMap<>();
    loops.put("compare", n -> text(n, 'b').compareTo(text(n, 'e')) + " " + text(n, '\u20ac').compareTo(text(n, '\u20a0'))
        + " " + text(n, 'b').equals(text(n, 'b')) + " " + text(n, 'b').equals(text(n, 'c')));
    loops.put("search", n -> text(n, 'b').indexOf('b') + " " + text(n, '\u20ac').indexOf('\u20ac', 7) + " "
        + text(n, 'b').indexOf("ab") + " " + text(n, '\u20ac').indexOf(text(n - 9, '\u20ac')) + " " + text(n, 'b').indexOf("c"));
    loops.put("hash", n -> text(n, 'b').hashCode() + " " + text(n, '\u20ac').hashCode());
    loops.put("coding", n -> Arrays.hashCode(new String(text(n, '\u00e9').toCharArray()).getBytes(UTF_8)) + " "
        + Arrays.hashCode(new String(text(n, '\u20ac').toCharArray()).getBytes(ISO_8859_1)));
    loops.put("fill", n -> {
      long[] longs = new long[n];
      char[] chars = new char[n];
      Arrays.fill(longs, 1, n - 1, -n);
      Arrays.fill(chars, 'x');
      long[] copy = longs.clone();
      copy[n - 2]++;
      return Arrays.hashCode(longs) + " " + Arrays.hashCode(chars) + " " + Arrays.mismatch(longs, copy);
    });
    loops.put("unsafe", n -> {
      byte[] from = new byte[8 * n];
      byte[] to = new byte[8 * n];
      UNSAFE.setMemory(from, Unsafe.ARRAY_BYTE_BASE_OFFSET + 1, from.length - 2, (byte) 7);
      UNSAFE.copyMemory(from, Unsafe.ARRAY_BYTE_BASE_OFFSET, to, Unsafe.ARRAY_BYTE_BASE_OFFSET + 1, from.length - 1);
      CRC32 sum = new CRC32();
      sum.update(to);
      return sum.getValue();
    });
    loops.put("references", n -> {
      // What this leaves in the heap is no reference, so the next array must be clear before it is traced.
      Arrays.fill(new int[n], 0x7f7f7f7f);
      String[] strings = new String[n];
      strings[n - 1] = new String("last");
      int nulls = 0;
      for (String each : strings.clone()) nulls += each == null ? 1 : 0;
      return strings.getClass().getSimpleName() + " " + nulls + " " + strings[n - 1];
    });
    return loops;
  }

  static void fills() {
    Hot.show("each type", () -> {
      boolean[] z = new boolean[3];
      byte[] b = new byte[3];
      short[] s = new short[3];
      int[] i = new int[3];
      float[] f = new float[3];
      double[] d = new double[3];
      Arrays.fill(z, 1, 2, true);
      Arrays.fill(b, 0, 2, (byte) -2);
      Arrays.fill(s, 1, 3, (short) -3);
      Arrays.fill(i, 3, 3, 4);
      Arrays.fill(f, -0.5f);
      Arrays.fill(d, 2, 3, -0.0);
      return Arrays.deepToString(new Object[] {z, b, s, i, f, d});
    });
    for (int[] range : new int[][] {{-1, 2}, {2, 1}, {0, 4}, {4, 4}}) {
      Hot.show("a bad range", () -> { Arrays.fill(new int[3], range[0], range[1], 1); return null; });
    }
    Hot.show("no array", () -> {
      try {
        Arrays.fill((long[]) null, 1);
        return null;
      } catch (NullPointerException e) {
        return e.getStackTrace()[0].getMethodName();
      }
    });
  }

  public static void main(String[] args) throws Exception {
    Map<String, IntFunction<Object>> loops = loops();
    if (args.length > 1) loops.keySet().retainAll(Arrays.asList(args[1]));
    else fills();
    for (int i = 0; i < 20; i++) loops.values().forEach(loop -> loop.apply(SHORT));
    Thread collector = new Thread(() -> {
      while (!done) {
        for (long end = System.nanoTime() + 200_000; System.nanoTime() < end;) Thread.onSpinWait();
        System.gc();
      }
    });
    collector.start();
    loops.forEach((name, loop) -> {
      for (int round = Integer.parseInt(args[0]); round > 0; round--) System.out.println(name + " " + loop.apply(LONG + round));
    });
    done = true;
    collector.join();
  }
}
