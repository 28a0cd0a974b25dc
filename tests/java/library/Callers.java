// flags: -Djava.security.manager=allow
// winnow-flags: -XX:-BackgroundCompilation
// stress: 2m
import java.io.*;
import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.*;
import java.util.Arrays;
import java.util.List;
import java.util.PropertyPermission;
import java.util.Set;

/** Everything that looks at the stack: StackWalker, caller-sensitive methods and access control. */
@SuppressWarnings("removal")
public class Callers {
  static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

  static class Context extends SecurityManager {
    Object classes() {
      return Arrays.stream(getClassContext()).limit(3).toList();
    }
  }

  static class Other {
    public static Object caller() {
      return WALKER.getCallerClass();
    }
  }

  record Saved(String text, int[] numbers) implements Serializable {}

  public static Object frames(StackWalker walker) {
    return walker.walk(frames -> frames.map(frame -> frame + "@" + frame.getByteCodeIndex()).toList());
  }

  static long count(int depth) {
    return depth > 0 ? count(depth - 1)
        : WALKER.walk(frames -> frames.filter(frame -> frame.getMethodName().equals("count")).count());
  }

  static Object check(AccessControlContext context) {
    context.checkPermission(new PropertyPermission("user.home", "read"));
    return "allowed";
  }

  static AccessControlContext granting(Permission... granted) {
    Permissions permissions = new Permissions();
    for (Permission permission : granted) permissions.add(permission);
    return new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, permissions)});
  }

  public static void main(String[] args) throws Throwable {
    Hot.show("frames", () -> frames(WALKER));
    for (Set<Option> options : List.of(Set.<Option>of(), Set.of(Option.SHOW_REFLECT_FRAMES))) {
      Forge.show("reflective", () ->
          Callers.class.getMethod("frames", StackWalker.class).invoke(null, StackWalker.getInstance(options)));
    }
    Forge.show("hidden", () -> StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES)
        .walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList()));
    Hot.show("details", () -> WALKER.walk(frames -> frames.skip(1).findFirst())
        .map(f -> List.of(f.getDeclaringClass(), f.getMethodType(), f.getDescriptor(), f.getFileName(),
        f.isNativeMethod())));
    Forge.show("many batches", () -> count(700));
    Forge.show("escaped stream", () -> WALKER.walk(frames -> frames).count());
    Hot.show("caller", Other::caller);
    Hot.show("caller through reflection", () -> Other.class.getMethod("caller").invoke(null));
    Hot.show("caller through a handle", () ->
        MethodHandles.lookup().findStatic(Other.class, "caller", MethodType.methodType(Object.class)).invoke());
    Hot.show("lookup", MethodHandles::lookup);
    Hot.show("lookup through reflection", () -> MethodHandles.class.getMethod("lookup").invoke(null));
    Hot.show("context", () -> new Context().classes());

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new ObjectOutputStream(bytes).writeObject(List.of(new Saved("text", null), new IOException("saved")));
    Forge.show("deserialised", () -> new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());

    Forge.show("own domain", () -> check(AccessController.getContext()));
    Policy.setPolicy(new Policy() {
      @Override
      public boolean implies(ProtectionDomain domain, Permission permission) {
        return true;
      }
    });
    System.setSecurityManager(new SecurityManager());
    PrivilegedAction<Object> action = () -> check(AccessController.getContext());
    Hot.show("granted", action::run);
    Hot.show("restricted", () -> AccessController.doPrivileged(action, granting()));
    Hot.show("permitted", () -> AccessController.doPrivileged(action, granting(new PropertyPermission("*", "read"))));
    Hot.show("privileged within", () -> AccessController.doPrivileged(
        (PrivilegedAction<Object>) () -> AccessController.doPrivileged(action), granting()));
    Forge.show("checked exception", () -> AccessController.doPrivileged((PrivilegedExceptionAction<Object>) () -> {
      throw new IOException("wrapped");
    }));
    Thread restricted = AccessController.doPrivileged(
        (PrivilegedAction<Thread>) () -> new Thread(() -> Forge.show("inherited", action::run)), granting());
    restricted.start();
    restricted.join();
  }
}
