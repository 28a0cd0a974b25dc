// stress: 4m
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;

/**
 * Threads load, link and run classes, tied by constraints and module edges, while collections unload their neighbours.
 */
public class ConcurrentUnloading {
  static final Forge shared =
      new Forge("shared", null).add("public class Base", "new", "public take (LLate;)V: return");

  static int churn(List<WeakReference<Object>> loaders) throws Exception {
    int total = 0;
    for (int i = 0; i < 100; i++) {
      Forge forge = new Forge("churn", shared)
                        .add("public class Late")
                        .add("public class Worker extends Base implements java/util/function/IntSupplier", "new",
                            "public take (LLate;)V: return",
                            "public getAsInt ()I: iconst_2; anewarray Worker; arraylength; ireturn");
      IntSupplier worker = (IntSupplier) forge.loadClass("Worker").getConstructor().newInstance();
      for (int call = 0; call < 500; call++) total += worker.getAsInt();
      java.lang.reflect.Proxy.newProxyInstance(forge, new Class<?>[] {IntSupplier.class}, (proxy, method, values) -> 0);
      loaders.add(new WeakReference<>(forge));
      if (i % 20 == 0) System.gc();
    }
    return total;
  }

  public static void main(String[] args) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    List<WeakReference<Object>> loaders = java.util.Collections.synchronizedList(new ArrayList<>());
    Callable<Integer> task = () -> churn(loaders);
    for (Future<Integer> result : pool.invokeAll(List.of(task, task, task, task))) System.out.println(result.get());
    pool.shutdown();
    System.gc();
    System.out.println(
        "most are unloaded: " + (loaders.stream().filter(loader -> loader.refersTo(null)).count() > 350));
  }
}
