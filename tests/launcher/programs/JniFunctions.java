import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Calls test_library.cpp, and prints what comes back. */
public class JniFunctions {
  interface Greeter {
    int LOUDNESS = 11;

    default String greet() { return "default"; }
  }

  static class Base implements Greeter {
    String who() { return "base"; }
  }

  static class Fields extends Base {
    boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; Object l;
    static boolean sz; static byte sb; static char sc; static short ss; static int si; static long sj;
    static float sf; static double sd; static Object sl;

    Fields() {}
    Fields(int i, String l) { this.i = i; this.l = l; }
    @Override String who() { return "derived"; }
    static String join(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
      return Arrays.asList(z, b, (int) c, s, i, j, f, d, l).toString();
    }
    public String toString() { return join(z, b, c, s, i, j, f, d, l) + join(sz, sb, sc, ss, si, sj, sf, sd, sl); }
  }

  static native String spill(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l,
      double d2, double d3, double d4, double d5, double d6, double d7, double d8, float last, byte lastByte);
  static native boolean wideBoolean();
  static native byte narrowByte();
  static native char narrowChar();
  static native int overloaded(int[] array);
  static native int overloaded(String text);
  static native int caf\u00e9_();
  static native int registered();
  static native void missing(int[] array, String text);
  static native void unregister();
  synchronized native boolean isLocked();

  static native void setFields(Fields fields);
  static native String calls(Fields fields);
  static native Object[] arrays();
  static native String strings(String text);
  static native void fail(int which);
  static native String pendingException();
  static native String references();
  static native long churn(int count);
  static native long sumCritical(int[] first, int[] second);
  static native ByteBuffer directBuffer(ByteBuffer given);
  static native Object[] reflect(Method method, Field field);
  static native Class<?> define(ClassLoader loader, byte[] bytes);
  static native void monitors(Object first, Object second, Runnable between);
  static native void onNativeThread(Runnable body, Object leftLocked);
  static native int recurse(int depth);

  static int callBack(int depth) { return recurse(depth + 1); }

  static void show(Callable<Object> action) {
    try {
      System.out.println(action.call());
    } catch (Throwable e) {
      System.out.println(e);
    }
  }

  static long residentPages() throws Exception {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
  }

  public static void main(String[] arguments) throws Exception {
    System.loadLibrary("jni_test");
    show(() -> spill(true, (byte) -2, '\uffff', (short) -4, 5, 1L << 40, 7.5f, -8.25, null, 2, 3, 4, 5, 6, 7, 8, 9.5f, (byte) -10));
    show(() -> wideBoolean() + " " + narrowByte() + " " + (int) narrowChar());
    show(() -> overloaded(new int[3]) + " " + overloaded("four") + " " + caf\u00e9_() + " " + new JniFunctions().isLocked());
    show(() -> registered());
    unregister();
    show(() -> registered());
    show(() -> { missing(null, null); return null; });

    Fields fields = new Fields();
    setFields(fields);
    show(() -> fields);
    show(() -> calls(fields));
    show(() -> Arrays.deepToString(arrays()));
    show(() -> strings("a\0\u00e9\u20ac\ud83d\ude00z"));
    for (int i = 0; i < 15; i++) {
      int which = i;
      show(() -> { fail(which); return "nothing thrown"; });
    }
    show(() -> pendingException());
    show(() -> references());

    churn(1000);
    long pages = residentPages();
    show(() -> churn(1_000_000));
    System.out.println("local references are reused: " + (residentPages() - pages < 1000));

    int[] ones = new int[1000];
    Arrays.fill(ones, 1);
    Thread collector = new Thread(() -> { for (int i = 0; i < 10; i++) System.gc(); });
    collector.start();
    while (collector.isAlive()) {
      if (sumCritical(ones.clone(), ones) != 2000) throw new AssertionError();
    }

    ByteBuffer wrapped = directBuffer(ByteBuffer.allocateDirect(5).put(0, (byte) 7));
    show(() -> wrapped + " " + wrapped.get(0) + " " + wrapped.get(1) + " " + wrapped.get(2));
    show(() -> Arrays.toString(reflect(Base.class.getDeclaredMethod("who"), Fields.class.getDeclaredField("sj"))));
    byte[] bytes = Greeter.class.getResourceAsStream("JniFunctions$Greeter.class").readAllBytes();
    ClassLoader loader = new ClassLoader(null) {};
    show(() -> define(loader, bytes).getClassLoader() == loader);

    Object first = new Object();
    Object second = new Object();
    Runnable report = () -> System.out.println(Thread.holdsLock(first) + " " + Thread.holdsLock(second));
    monitors(first, second, report);
    report.run();
    onNativeThread(() -> System.out.println(Thread.currentThread() + " " + Thread.currentThread().isDaemon()), first);
    synchronized (first) {
      System.out.println("detaching unlocks");
    }
    show(() -> recurse(0));
  }
}
