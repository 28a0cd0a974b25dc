/** A security manager is asked about each class that application code names. */
public class RestrictedPackages {
  static class Handler implements sun.misc.SignalHandler {
    @Override
    public void handle(sun.misc.Signal signal) { }
  }

  @SuppressWarnings("removal")
  public static void main(String[] args) {
    Forge.show("before", () -> Class.forName("sun.misc.Unsafe"));
    System.setSecurityManager(new SecurityManager());
    Forge.show("literal", () -> sun.misc.Signal.class);
    Forge.show("array", () -> sun.reflect.ReflectionFactory[].class);
    Forge.show("by name", () -> Class.forName("sun.misc.Signal"));
    Forge.show("supertype", () -> Handler.class);
    Forge.show("unrestricted", () -> java.util.BitSet.class);
  }
}
