/** Crashes in native code. */
public class Crash {
  static native void storeTo(long address);
  static native int overrunStack(int depth);

  public static void main(String[] arguments) {
    System.loadLibrary("jni_test");
    if (arguments.length > 0) overrunStack(0);
    storeTo(16);
  }
}
