// stress: 4m
import static java.nio.charset.StandardCharsets.*;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The vectorised loops over strings and arrays, at every length and alignment around their block size. */
public class StringLoops {
  static final String[] ALPHABETS = {"ab", "ab\u0000\u007f", "a\u0080\u00ff", "a\u0161\u6100\u6161",
      "\u00ff\uffff\ud83d\ude00"};
  static final Random RANDOM = new Random(1);
  static final Map<String, Long> SUMS = new TreeMap<>();

  static void note(String name, long... values) {
    long sum = SUMS.getOrDefault(name, 0L);
    for (long value : values) sum = sum * 1000003 + value;
    SUMS.put(name, sum);
  }

  static char anyChar() {
    String alphabet = ALPHABETS[RANDOM.nextInt(ALPHABETS.length)];
    return alphabet.charAt(RANDOM.nextInt(alphabet.length()));
  }

  /** Mostly one letter, so that searches and comparisons run far. */
  static String text(int length) {
    char[] chars = new char[length];
    Arrays.fill(chars, 'a');
    for (int count = length > 0 ? RANDOM.nextInt(4) : 0; count > 0; count--) chars[RANDOM.nextInt(length)] = anyChar();
    return new String(chars);
  }

  static void strings(String a, String b) {
    int from = RANDOM.nextInt(a.length() + 1);
    String part = a.substring(from, from + RANDOM.nextInt(a.length() - from + 1));
    note("compare", a.compareTo(b), b.compareTo(part), a.equals(b) ? 1 : 0,
        a.equals(new String(a.toCharArray())) ? 1 : 0);
    note("hash", a.hashCode(), part.hashCode());
    note("find a char", a.indexOf(anyChar()), a.indexOf(anyChar(), from), a.indexOf('a', from - 2), a.indexOf(0x1F600),
        a.indexOf(-1));
    note("find a string", a.indexOf(part), b.indexOf(part), part.indexOf(a), a.indexOf(part, from),
        b.indexOf(part, from - 3), a.indexOf(""));
    StringBuilder builder = new StringBuilder(b).append(a, from, a.length()).append(a);
    builder.setLength(builder.length() - from);
    char[] chars = new char[a.length() + 3];
    a.getChars(from, a.length(), chars, 1);
    note("builder", builder.indexOf(part), builder.indexOf(a, from), builder.toString().hashCode(),
        Arrays.hashCode(chars));
    for (Charset charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
      byte[] bytes = a.getBytes(charset);
      int start = Math.min(from, bytes.length);
      note("coding", Arrays.hashCode(bytes), new String(bytes, start, bytes.length - start, UTF_8).hashCode(),
          charset.encode(CharBuffer.wrap(a.toCharArray())).hashCode(),
          charset.decode(ByteBuffer.wrap(bytes)).hashCode());
    }
  }

  static void arrays(String a, String b) {
    int[] ints = a.chars().map(c -> c * 70001).toArray();
    int[] others = b.chars().map(c -> c * 70001).toArray();
    int from = RANDOM.nextInt(Math.min(a.length(), b.length()) + 1);
    note("array hash", Arrays.hashCode(ints), Arrays.hashCode((int[]) null));
    note("mismatch", Arrays.mismatch(ints, others), Arrays.compare(a.toCharArray(), b.toCharArray()),
        Arrays.mismatch(a.getBytes(UTF_8), from, a.length(), b.getBytes(UTF_8), from / 2, b.length()),
        Arrays.mismatch(Arrays.stream(ints).asDoubleStream().toArray(),
        Arrays.stream(others).asDoubleStream().toArray()),
        ByteBuffer.allocateDirect(a.length()).put(a.getBytes(ISO_8859_1)).flip().mismatch(ByteBuffer.wrap(b.getBytes(ISO_8859_1))));
  }

  public static void main(String[] args) {
    for (int round = 0; round < 3000; round++) {
      String a = text(round % 140);
      String b = text(RANDOM.nextBoolean() ? a.length() : RANDOM.nextInt(140));
      strings(a, b);
      arrays(a, b);
    }
    SUMS.forEach((name, sum) -> System.out.println(name + " " + sum));
    Forge.show("chars past the end", () -> { "text".getChars(0, 4, new char[3], 0); return null; });
    Forge.show("chars from a builder",
        () -> { new StringBuilder("\u20ac").getChars(0, 1, new char[1], 1); return null; });
    Forge.show("no chars", () -> { "text".getChars(0, 4, null, 0); return null; });
    Forge.show("a string past the end", () -> new String(new char[3], 2, 2));
    Forge.show("bytes past the end", () -> new String(new byte[3], 2, 2, UTF_8));
    Forge.show("appending past the end", () -> new StringBuilder().append(new char[3], 2, 2));
  }
}
