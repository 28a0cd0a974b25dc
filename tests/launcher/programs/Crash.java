/** Crashes in native code. */
public class Crash {
  static native void storeTo(long address);

  public static void main(String[] arguments) {
    System.loadLibrary("jni_test");
    storeTo(16);
  }
}
