import winnow.Measurement;

/** All the work of the measured pauses hangs on one old array: first on its remembered slots, then on all of it. */
public class HugeArray {
  static Object garbage;

  public static void main(String[] args) {
    Object[] array = new Object[1 << 20];
    System.gc();
    Measurement.begin();
    for (int index = 0; index < array.length; index++) array[index] = new int[1];
    for (int count = 0; count < 2000; count++) garbage = new byte[30_000];
    System.gc();
    garbage = array;
  }
}
