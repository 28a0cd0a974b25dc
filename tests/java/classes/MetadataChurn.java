// flags: -Xms64m -Xmx64m -XX:+AlwaysPreTouch
// stress: 32m
// arguments: 40000
// full-arguments: 100000
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads, runs and drops many classes. The program never asks for a collection, and resident memory stays flat. */
public class MetadataChurn {
  static long residentMegabytes() throws IOException {
    String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(text -> text.startsWith("VmRSS")).findFirst().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
  }

  /** It has no tables of its own to fill the heap with. */
  static class Bare extends ClassLoader {
    Class<?> define(byte[] file) {
      return defineClass(null, file, 0, file.length);
    }
  }

  public static int runs;

  public static void main(String[] args) throws Exception {
    byte[] file = Forge.assemble("public class Dropped", "static text Ljava/lang/String;", "static <clinit> ()V: ldc "
        + "x".repeat(1000) + "; putstatic Dropped text Ljava/lang/String;; getstatic MetadataChurn runs I; iconst_1; iadd; "
        + "putstatic MetadataChurn runs I; return");
    int count = Integer.parseInt(args[0]);
    long[] peaks = new long[2];
    for (int i = 0; i < count; i++) {
      if (i % 2 == 0) {
        Class.forName("Dropped", true, new Bare().define(file).getClassLoader());
      } else {
        MethodHandles.lookup().defineHiddenClass(file, true);
      }
      if (i % 1000 == 0) peaks[2 * i / count] = Math.max(peaks[2 * i / count], residentMegabytes());
    }
    System.out.println(runs + " classes ran");
    // Keeping even the class files would add more than this.
    System.out.println(peaks[1] - peaks[0] < count / 2500 ? "flat" : "grew from " + peaks[0] + " to " + peaks[1] + " MB");
  }
}
