// winnow-flags: -XX:-BackgroundCompilation
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Code that was compiled for the thread that is initialising a class must still make other threads wait. */
public class InitializationRace {
  static final List<FutureTask<Integer>> TASKS = new ArrayList<>();
  static final MethodHandle HANDLE = find();
  static volatile int stage = 1;

  static class Slow {
    static int value = 1;
    final int seen = stage;

    static {
      List<Callable<Integer>> uses = List.of(InitializationRace::field, InitializationRace::call,
          InitializationRace::instance, InitializationRace::handle);
      try {
        for (Callable<Integer> use : uses) {
          for (int i = 0; i < 2000; i++) use.call();
          TASKS.add(new FutureTask<>(use));
        }
        for (Runnable task : TASKS) new Thread(task).start();
        Thread.sleep(200);
      } catch (Exception e) {
        throw new AssertionError(e);
      }
      value = stage = 2;
    }

    static int stage() {
      return stage;
    }
  }

  static MethodHandle find() {
    try {
      return MethodHandles.lookup().findStatic(Slow.class, "stage", MethodType.methodType(int.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static int field() {
    return Slow.value;
  }

  static int call() {
    return Slow.stage();
  }

  static int instance() {
    return new Slow().seen;
  }

  static int handle() {
    try {
      return (int) HANDLE.invokeExact();
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  public static void main(String[] args) throws Exception {
    System.out.println(field());
    for (FutureTask<Integer> task : TASKS) System.out.println(task.get());
  }
}
