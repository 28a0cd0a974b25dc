/** Ends the VM while daemon threads allocate, start more threads and, if asked, race to exit. */
public class BusyExit {
  static volatile Object sink;

  static void daemon(Runnable step) {
    Thread thread = new Thread(() -> { while (true) step.run(); });
    thread.setDaemon(true);
    thread.start();
  }

  public static void main(String[] arguments) throws Exception {
    daemon(() -> sink = new long[1000]);
    daemon(() -> sink = Thread.getAllStackTraces());
    daemon(() -> new Thread(() -> sink = new Object()).start());
    daemon(System::gc);
    System.gc();
    Thread.sleep(30);
    if (arguments[0].equals("return")) return;
    daemon(() -> Runtime.getRuntime().halt(0));
    System.exit(0);
  }
}
