import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;

/** How the VM calls class loaders, and the constraints that keep them consistent (JVMS 5.3.2, 5.3.4). */
public class Loaders {
  static class Watcher extends ClassLoader {
    final List<String> requests = new ArrayList<>();

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
      requests.add(name + (Thread.holdsLock(this) ? " locked" : ""));
      return switch (name) {
        case "Nothing" -> null;
        case "Impostor" -> String.class;
        case "Broken" -> throw new IllegalStateException("from the loader");
        default -> super.loadClass(name);
      };
    }

    Class<?> known(String name) {
      return findLoadedClass(name);
    }
  }

  static class ParallelWatcher extends ClassLoader {
    static { registerAsParallelCapable(); }

    final CyclicBarrier allInside = new CyclicBarrier(4);
    final byte[] file = Forge.assemble("public class Contested");

    /** Every thread is in here at once, and all but one lose the race to define the class. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.equals("Contested")) return super.loadClass(name, resolve);
      try {
        allInside.await();
        return defineClass(name, file, 0, file.length);
      } catch (LinkageError duplicate) {
        return findLoadedClass(name);
      } catch (Exception unexpected) {
        throw new AssertionError(unexpected);
      }
    }
  }

  static int distinctResults() throws InterruptedException {
    ParallelWatcher loader = new ParallelWatcher();
    Set<Object> results = ConcurrentHashMap.newKeySet();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < loader.allInside.getParties(); i++) {
      threads.add(new Thread(() -> {
        try {
          results.add(Class.forName("Contested", true, loader));
        } catch (ClassNotFoundException missing) {
          results.add(missing);
        }
      }));
    }
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    return results.size();
  }

  /** Parent and child each have their own class D. */
  static Forge rivals(boolean parentHasLoaded, boolean childHasLoaded) throws ClassNotFoundException {
    Forge parent = new Forge("parent", null)
                       .add("public class D", "new")
                       .add("public class P", "new", "public static f LD;", "public static get ()LD;: make D; areturn",
                           "public m (LD;)V: return")
                       .add("public interface I", "public abstract m (LD;)V", "public static s ([LD;)V: return");
    Forge child = new Forge("child", parent).add("public class D", "new");
    if (parentHasLoaded) parent.loadClass("D");
    if (childHasLoaded) child.loadClass("D");
    return child;
  }

  public static void main(String[] args) throws Exception {
    Watcher watcher = new Watcher();
    for (String name :
        List.of("java.util.List", "java.util.List", "[[Ljava.util.Set;", "[I", "Nothing", "Impostor", "Broken")) {
      Forge.show(name, () -> Class.forName(name, false, watcher));
    }
    System.out.println(watcher.requests + " " + watcher.known("java.util.List") + " " + watcher.known("java.util.Map"));
    int total = 0;
    for (int i = 0; i < 50; i++) total += distinctResults();
    System.out.println("one class in each of 50 races: " + total);

    for (Class<?> type : List.of(int[].class, String[][].class, java.sql.Date[].class, Loaders[].class)) {
      ClassLoader loader = type.getClassLoader();
      System.out.println(type + " " + (loader == null ? null : loader.getName()) + " " + type.getModule().getName());
    }
    System.out.println(
        String.class.getPackage() + " " + List.of(Package.getPackages()).contains(List.class.getPackage()));

    String callParent = "invokestatic P get ()LD;; areturn";
    Forge.show("method", () -> rivals(true, true).main(callParent).run());
    Forge.show("field", () -> rivals(true, true).main("getstatic P f LD;; areturn").run());
    Forge.show("interface method",
        () -> rivals(true, true).main("aconst_null; dup; invokestatic interface I s ([LD;)V; areturn").run());
    Forge.show("parent loads later", () -> rivals(false, true).main(callParent).run());
    Forge.show("child loads later", () -> rivals(true, false).main("invokestatic P get ()LD;; class D; areturn").run());
    Forge.show(
        "override", () -> rivals(true, true).add("class C extends P", "public m (LD;)V: return").initialize("C"));
    Forge.show("implementation",
        () -> rivals(true, true).add("class C implements I", "public m (LD;)V: return").initialize("C"));
    Forge.show("never loaded", () -> rivals(false, false).main("getstatic P f LD;; areturn").run());
  }
}
