import java.lang.reflect.Field;
import java.nio.ByteBuffer;

/** See natives.cpp. */
class Natives {
  static {
    System.loadLibrary("collector_natives");
  }

  static native long allocatedBytes();
  static native long leak(int bytes);
  static native void setField(Object holder, Field field, Object value);
  static native void setElement(Object[] array, int index, Object value);
  static native long newGlobal(Object object, boolean weak);
  static native Object takeGlobal(long handle, boolean weak);
  static native void incrementWhilePinned(int[] array, ByteBuffer flags);
}
