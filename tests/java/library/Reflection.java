import java.io.IOException;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.*;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What Class and java.lang.reflect tell of classes, and what they can do with them. */
public class Reflection {
  @Retention(RetentionPolicy.RUNTIME)
  @Inherited
  @interface Note {
    String value() default "caf\u00e9 \u0000 \ud83d\ude00";
    long big() default 1L << 40;
    float[] reals() default {1.5f, -0f};
    double precise() default 0.1;
    char letter() default 'x';
    Class<?> type() default int[].class;
    Thread.State state() default Thread.State.NEW;
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE_USE)
  @interface Typed {
    int value();
  }

  sealed interface Shape permits Circle, Square {
    default String name() {
      return "shape";
    }

    private int secret() {
      return 7;
    }

    static int count() {
      return 2;
    }
  }

  record Circle(@Note("r") @Typed(1) double radius, List<? extends Number> marks) implements Shape {}

  @Note("square")
  static non-sealed class Square extends @Typed(2) Object implements Shape, Serializable {
    @Note public static final String CONSTANT = "constant";
    protected volatile @Typed(3) long side = 3;
    private transient Map<String, int[]> table;
    final short fixed = Short.parseShort("4");

    Square() {}

    private Square(@Note("side") final long side, String... rest) throws IOException {
      if (side < 0) throw new IOException("negative");
      this.side = side;
    }

    public synchronized <T extends Comparable<T>> @Typed(4) T pick(T first, @Note T second) throws IOException, Error {
      return first;
    }

    static native void missing();

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, CharSequence text) {
      return "" + z + b + c + s + i + j + f + d + text;
    }

    static double widened(double value) {
      return value;
    }

    @Override
    public String toString() {
      return "square " + side;
    }
  }

  private static final class Tile extends Square {
    @Override
    public String name() {
      return "tile";
    }
  }

  enum Colour { RED { }, GREEN }

  protected abstract class Inner {}

  static class Broken {
    static int value = 1 / Integer.parseInt("0");

    static void touch() {}
  }

  static <T> String sorted(T[] items, Function<T, Object> describe) {
    return items == null ? "none"
        : Arrays.stream(items).map(describe).map(String::valueOf).sorted().toList().toString();
  }

  /** The order of an annotation's members is not specified. */
  static String notes(AnnotatedElement element) {
    Note note = element.getAnnotation(Note.class);
    return note == null ? "" : " "
        + List.of(note.value(), note.big(), Arrays.toString(note.reals()), note.precise(), note.letter(),
        note.type(), note.state());
  }

  static void describe(Class<?> type) {
    System.out.println(Arrays.asList(type.getName(), type.toGenericString(), type.getModifiers(), type.getSimpleName(),
        type.getCanonicalName(), type.getGenericSuperclass(), type.getAnnotatedSuperclass(),
        List.of(type.getGenericInterfaces()),
        type.getComponentType(), type.getDeclaringClass(), type.getEnclosingClass(), type.getEnclosingMethod(),
        type.getNestHost(),
        type.getNestMembers().length, type.getModule().getName(), type.getSigners(),
        type.getProtectionDomain().getCodeSource() != null,
        type.isRecord(), type.isEnum(), type.isAnonymousClass(), notes(type),
        sorted(type.getPermittedSubclasses(), Class::getName)));
    System.out.println("  " + sorted(type.getDeclaredClasses(), Class::getName));
    System.out.println("  " + sorted(type.getDeclaredFields(),
        f -> f.toGenericString() + f.getModifiers() + f.getAnnotatedType() + notes(f)));
    Function<Executable, Object> executable = e -> e.toGenericString() + e.getModifiers() + e.getAnnotatedReturnType()
        + sorted(e.getParameters(), p -> p + " " + p.getModifiers() + notes(p));
    System.out.println("  " + sorted(type.getDeclaredMethods(), executable::apply));
    System.out.println("  " + sorted(type.getDeclaredConstructors(), executable::apply));
    System.out.println("  " + sorted(type.getRecordComponents(),
        c -> c.getGenericType() + " " + c.getAccessor() + c.getAnnotatedType() + notes(c)));
  }

  static Method method(Class<?> type, String name) {
    return Arrays.stream(type.getDeclaredMethods()).filter(m -> m.getName().equals(name)).findFirst().orElseThrow();
  }

  public static void main(String[] args) throws Exception {
    class Local {}
    List<Class<?>> types = List.of(Shape.class, Circle.class, Square.class, Tile.class, Tile[][].class, Colour.class,
        Colour.RED.getClass(), Inner.class, Note.class, Local.class, new Object() {}.getClass(), Reflection.class,
        int.class,
        void.class, long[].class, Object.class, Object[].class, Serializable.class, Cloneable[].class);
    types.forEach(Reflection::describe);
    for (Class<?> to : types) System.out.println(types.stream().map(from -> to.isAssignableFrom(from) ? "1"
        : "0").reduce("", String::concat));
    Forge.show("null class", () -> Object.class.isAssignableFrom(null));

    Object[] values = {true, (byte) -1, 'c', (short) -2, 16777217, -4L, 1.1f, 2.2, "text", null};
    Forge.show("all types", () -> method(Square.class, "all").invoke(null, Arrays.copyOf(values, 9)));
    Forge.show("too few", () -> method(Square.class, "all").invoke(null));
    for (Object value : values) Forge.show("widened", () -> method(Square.class, "widened").invoke(null, value));
    for (Object receiver : new Object[] {new Square(), new Tile(), "text"}) {
      Forge.show("default", () -> method(Shape.class, "name").invoke(receiver));
      Forge.show("private", () -> method(Shape.class, "secret").invoke(receiver));
    }
    Forge.show("null receiver", () -> method(String.class, "isEmpty").invoke(null));
    Forge.show("static", () -> method(Shape.class, "count").invoke("ignored"));
    Forge.show("native", () -> method(Square.class, "missing").invoke(null));
    Forge.show("initialiser", () -> method(Broken.class, "touch").invoke(null));
    Forge.show("closed", () -> method(Object.class, "clone").invoke("text"));
    Constructor<Square> constructor = Square.class.getDeclaredConstructor(long.class, String[].class);
    Hot.show("construct", () -> constructor.newInstance(5, null));
    Forge.show("constructor throws", () -> constructor.newInstance(-5, null));
    Forge.show("abstract", () -> Inner.class.getDeclaredConstructors()[0].newInstance(new Reflection()));
    Method pick = method(Square.class, "pick");
    Hot.show("generated accessor", () -> pick.invoke(new Tile(), "first", "second"));

    Square square = new Square();
    for (String name : List.of("side", "fixed", "CONSTANT", "table")) {
      Field field = Square.class.getDeclaredField(name);
      field.setAccessible(true);
      Forge.show(name, () -> field.get(square));
      Forge.show("set " + name, () -> {
        field.set(square, (short) 9);
        return field.get(square);
      });
    }
    Forge.show("record field", () -> {
      Field radius = Circle.class.getDeclaredField("radius");
      radius.setAccessible(true);
      radius.set(new Circle(1, null), 2.0);
      return null;
    });

    for (Class<?> element
        : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class,
        double.class, String.class)) {
      Object array = Array.newInstance(element, 1);
      for (Object value : values) Forge.show(element + " element",
          () -> { Array.set(array, 0, value); return Array.get(array, 0); });
      Forge.show("as long", () -> Array.getLong(array, 0));
      Forge.show("from char", () -> { Array.setChar(array, 0, '\uffff'); return Array.getDouble(array, 0); });
      Forge.show("outside", () -> Array.get(array, 1));
    }
    Forge.show("not an array", () -> Array.getLength("text"));
    Forge.show("null array", () -> Array.getInt(null, 0));
    Forge.show("void array", () -> Array.newInstance(void.class, 1));
    Forge.show("negative", () -> Array.newInstance(String.class, 1, -2));
    Forge.show("nested", () -> Arrays.deepToString((Object[]) Array.newInstance(int[].class, 2, 1)));
    Forge.show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
    Forge.show("too many dimensions", () -> Array.newInstance(int[].class, new int[255]));

    Object proxy = Proxy.newProxyInstance(Reflection.class.getClassLoader(), new Class<?>[] {Comparable.class,
        Runnable.class},
        (self, called, arguments) -> {
          if (called.getName().equals("run")) throw new IOException("undeclared");
          return called.getName().length();
        });
    Hot.show("proxy", proxy::hashCode);
    Forge.show("proxy's wrong type", proxy::toString);
    Forge.show("proxy throws", () -> { ((Runnable) proxy).run(); return null; });
  }
}
