// A class stays loaded while one of its methods is being compiled.
// flags: -Xbatch
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;

/** What keeps a class loaded, and that nothing else does. */
public class Unloading {
  interface Holder {
    Object hold(Forge forge) throws Throwable;
  }

  static Object held;

  static boolean survives(Reference<?> reference) {
    for (int i = 0; i < 3 && !reference.refersTo(null); i++) System.gc();
    return !reference.refersTo(null);
  }

  static Reference<Object> start(Holder holder) throws Throwable {
    Forge forge =
        new Forge()
            .add("public class A implements java/lang/Runnable", "new", "public static data Ljava/lang/Object;",
                "public run ()V: return", "static <clinit> ()V: make A; putstatic A data Ljava/lang/Object;; return")
            .add("public interface I");
    held = holder.hold(forge);
    return new WeakReference<>(forge.initialize("A"));
  }

  static void check(String title, Holder holder) throws Throwable {
    Reference<Object> type = start(holder);
    boolean whileHeld = survives(type);
    held = null;
    System.out.println(title + ": " + whileHeld + ", then " + survives(type));
  }

  static Reference<Object> hidden(ClassOption... options) throws Throwable {
    Class<?> type =
        MethodHandles.lookup().defineHiddenClass(Forge.assemble("public class H", "new"), true, options).lookupClass();
    held = type.getConstructor().newInstance();
    return new WeakReference<>(type);
  }

  public static boolean collectBelow() {
    return survives(running);
  }

  static Reference<Object> running;

  static Runnable runner() throws Exception {
    Class<?> type =
        new Forge()
            .add("public class R implements java/lang/Runnable", "new",
                "public run ()V: aconst_null; astore 0; getstatic java/lang/System out Ljava/io/PrintStream;; "
                    + "invokestatic Unloading collectBelow ()Z; invokevirtual java/io/PrintStream println (Z)V; return")
            .initialize("R");
    running = new WeakReference<>(type);
    return (Runnable) type.getConstructor().newInstance();
  }

  public static void main(String[] args) throws Throwable {
    check("nothing", forge -> null);
    check("loader", forge -> forge);
    check("mirror of a sibling", forge -> forge.loadClass("I"));
    check("instance", forge -> forge.loadClass("A").getConstructor().newInstance());
    check("empty array", forge -> Array.newInstance(forge.loadClass("I"), 0, 0));
    check("proxy",
        forge -> Proxy.newProxyInstance(forge, new Class<?>[] {forge.loadClass("I")}, (proxy, method, values) -> null));
    check("backtrace", forge -> {
      try {
        return forge.main("aconst_null; athrow").run();
      } catch (NullPointerException thrown) {
        return thrown;
      }
    });
    check("a loader that once delegated to it", forge -> {
      ClassLoader[] delegate = {forge};
      ClassLoader asker = new ClassLoader(null) {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
          return delegate[0].loadClass(name);
        }
      };
      Class.forName("I", false, asker);
      delegate[0] = null;
      return asker;
    });
    check("called from hot code", forge -> {
      Runnable target = (Runnable) forge.loadClass("A").getConstructor().newInstance();
      for (int i = 0; i < 200_000; i++) target.run();
      return null;
    });

    Reference<Object> weak = hidden();
    System.out.println("hidden, with an instance: " + survives(weak));
    Reference<Object> strong = hidden(ClassOption.STRONG);
    held = null;
    System.out.println("hidden: " + survives(weak) + ", strong: " + survives(strong));
    runner().run();
    System.out.println("after its frame: " + survives(running));
  }
}
