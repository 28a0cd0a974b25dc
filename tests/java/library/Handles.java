// flags: -esa
// winnow-flags: -XX:-BackgroundCompilation
// stress: 2m
import static java.lang.invoke.MethodType.methodType;

import java.io.Serializable;
import java.lang.invoke.*;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.*;

/** Method handles, var handles, call sites and lambdas, with the class library's own assertions on. */
public class Handles {
  static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  static final MethodHandle INVOKER = SITE.dynamicInvoker();

  interface Named {
    default String name() {
      return "default";
    }

    int size();

    private String hidden() {
      return "hidden";
    }
  }

  abstract static class Base implements Named {
    protected String who() {
      return "base";
    }
  }

  static class Derived extends Base {
    static long total;
    byte small;
    volatile double real;
    String text;
    final int fixed;

    Derived(int fixed) {
      this.fixed = fixed;
    }

    @Override public int size() {
      return fixed;
    }

    @Override protected String who() {
      return "derived";
    }

    static MethodHandles.Lookup lookup() {
      return MethodHandles.lookup();
    }
  }

  static class Lazy {
    static int value = 5;

    static {
      System.out.println("Lazy is initialised");
    }

    static int get() {
      return value;
    }
  }

  record Point(int x, double y, String label) {}

  static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
    return "" + z + b + c + s + i + j + f + d + o;
  }

  static int add(int a, int b) {
    return a + b;
  }

  static void direct() throws Throwable {
    Derived derived = new Derived(4);
    MethodType text = methodType(String.class);
    for (MethodHandle handle
        : List.of(LOOKUP.findVirtual(Named.class, "name", text), LOOKUP.findVirtual(Base.class, "name", text),
        LOOKUP.findVirtual(Base.class, "size", methodType(int.class)), LOOKUP.findVirtual(Base.class, "who", text),
        LOOKUP.findVirtual(Named.class, "hidden", text),
        LOOKUP.findVirtual(Named.class, "getClass", methodType(Class.class)),
        Derived.lookup().findSpecial(Base.class, "who", text, Derived.class),
        LOOKUP.unreflect(Named.class.getMethod("size")),
        LOOKUP.findGetter(Derived.class, "fixed", int.class),
        LOOKUP.unreflectGetter(Derived.class.getDeclaredField("real")))) {
      Hot.show(LOOKUP.revealDirect(handle).toString(), () -> handle.invoke(derived));
      Forge.show("  on null", () -> handle.invoke(null)  == null);
      Forge.show("  on another class", () -> handle.invoke((Object) "text"));
    }
    MethodHandle constructor = LOOKUP.findConstructor(Derived.class, methodType(void.class, int.class));
    Hot.show("constructor", () -> ((Derived) constructor.invokeExact(8)).size());
    Forge.show("inexact", () -> (Object) constructor.invokeExact(8L));
    Hot.show("array clone", () ->
        ((int[]) LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[3])).length);
    Hot.show("native", () -> (int) LOOKUP.findStatic(Float.class, "floatToRawIntBits",
        methodType(int.class, float.class)).invokeExact(1f));
    Forge.show("caller-sensitive",
        () -> LOOKUP.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("Handles"));
    MethodHandle lazy = LOOKUP.findStatic(Lazy.class, "get", methodType(int.class));
    System.out.println("Lazy is found");
    Hot.show("lazy", () -> (int) lazy.invokeExact());

    Forge.show("no method", () -> LOOKUP.findVirtual(Base.class, "absent", text));
    Forge.show("no field", () -> LOOKUP.findGetter(Base.class, "absent", int.class));
    Forge.show("not static", () -> LOOKUP.findStatic(Base.class, "who", text));
    Forge.show("static", () -> LOOKUP.findVirtual(Lazy.class, "get", methodType(int.class)));
    Forge.show("static field", () -> LOOKUP.findGetter(Lazy.class, "value", int.class));
    Forge.show("private", () -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
    Forge.show("public lookup", () ->
        MethodHandles.publicLookup().findStatic(Handles.class, "add", methodType(int.class, int.class, int.class)));
    Forge.show("final field", () -> LOOKUP.unreflectSetter(Point.class.getDeclaredField("x")));
    Forge.show("abstract class", () -> LOOKUP.findConstructor(Base.class, methodType(void.class)).invoke());
    Forge.show("primitive class", () -> LOOKUP.findVirtual(int.class, "toString", text));
    Forge.show("reflective call",
        () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(lazy, (Object) null));
  }

  static void combined() throws Throwable {
    MethodHandle all = LOOKUP.findStatic(Handles.class, "all",
        methodType(String.class, boolean.class, byte.class, char.class,
        short.class, int.class, long.class, float.class, double.class, Object.class));
    MethodHandle add = LOOKUP.findStatic(Handles.class, "add", methodType(int.class, int.class, int.class));
    Hot.show("exact",
        () -> (String) all.invokeExact(true, (byte) -1, '\u00ff', (short) -2, 3, 4L, 5f, 6.0, (Object) "seven"));
    Hot.show("spread", () -> all.invokeWithArguments(true, (byte) 1, 'c', (byte) 2, 'd', 4, 5L, 6f, null));
    MethodHandle narrowed = MethodHandles.explicitCastArguments(add, methodType(byte.class, double.class, long.class));
    Hot.show("cast", () -> (byte) narrowed.invokeExact(100.9, 100L));
    MethodHandle loop = MethodHandles.countedLoop(MethodHandles.constant(int.class, 10), null, add);
    Hot.show("loop", () -> (int) loop.invokeExact());
    MethodHandle parse = LOOKUP.findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
    MethodHandle caught = MethodHandles.catchException(parse, NumberFormatException.class,
        MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, Exception.class));
    MethodHandle guarded = MethodHandles.guardWithTest(LOOKUP.findVirtual(String.class, "isEmpty",
        methodType(boolean.class)),
        MethodHandles.empty(parse.type()),
        MethodHandles.filterReturnValue(caught, MethodHandles.insertArguments(add, 0, 100)));
    for (String input : List.of("12", "x", "")) Hot.show("guard", () -> (int) guarded.invokeExact(input));
    MethodHandle many = LOOKUP.findStatic(Arrays.class, "hashCode",
        methodType(int.class, int[].class)).asCollector(int[].class, 250);
    Forge.show("250 arguments", () -> many.invokeWithArguments(java.util.Collections.nCopies(250, 3)));

    for (int value = 1; value < 4; value++) {
      SITE.setTarget(MethodHandles.constant(int.class, value));
      Hot.show("call site", Handles::callSite);
    }
    int sum = 0;
    for (int i = 0; i < 20_000; i++) {
      if (i == 15_000) SITE.setTarget(MethodHandles.constant(int.class, 1000));
      sum += (int) INVOKER.invokeExact();
    }
    System.out.println("a target that changes in mid-loop " + sum);
    SwitchPoint point = new SwitchPoint();
    MethodHandle switched = point.guardWithTest(loop, INVOKER);
    Hot.show("valid", () -> (int) switched.invokeExact());
    SwitchPoint.invalidateAll(new SwitchPoint[] {point});
    Hot.show("invalid", () -> (int) switched.invokeExact());
  }

  static Object callSite() throws Throwable {
    return (int) INVOKER.invokeExact();
  }

  static void variables() throws Throwable {
    VarHandle small = LOOKUP.findVarHandle(Derived.class, "small", byte.class);
    VarHandle real = LOOKUP.findVarHandle(Derived.class, "real", double.class);
    VarHandle text = LOOKUP.findVarHandle(Derived.class, "text", String.class);
    VarHandle total = LOOKUP.findStaticVarHandle(Derived.class, "total", long.class);
    VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
    VarHandle view = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    Hot.show("fields", () -> {
      Derived d = new Derived(1);
      total.setRelease(1L << 40);
      return Arrays.asList(small.getAndAdd(d, (byte) 200), small.getAndBitwiseXor(d, (byte) 1),
          small.compareAndSet(d, (byte) -55, (byte) 9),
          d.small, real.compareAndExchange(d, -0.0, 1.0), real.getAndAdd(d, 2.5), real.getOpaque(d),
          text.compareAndSet(d, null, "a"),
          text.getAndSet(d, "b"), text.compareAndExchangeAcquire(d, "c", "d"), total.getAndAdd(-1), Derived.total);
    });
    Forge.show("element type", () -> element.getAndSet(new String[1], 0, 1));
    Forge.show("element index", () -> element.getVolatile(new String[1], 1));
    Hot.show("view", () -> {
      byte[] bytes = new byte[17];
      view.set(bytes, 1, 0x0102030405060708L);
      return view.getAndAdd(bytes, 8, 1L) + Arrays.toString(bytes);
    });
    Hot.show("buffer", () -> ByteBuffer.allocateDirect(16).putLong(3, -2).order(ByteOrder.LITTLE_ENDIAN).getInt(7));
    Forge.show("wrong type", () -> (String) total.get());
    Forge.show("read-only", () -> LOOKUP.findVarHandle(Derived.class, "fixed", int.class).getAndSet(new Derived(1), 2));
    Hot.show("as a method handle", () -> (long) total.toMethodHandle(VarHandle.AccessMode.GET_VOLATILE).invokeExact());
  }

  public static void main(String[] args) throws Throwable {
    direct();
    combined();
    variables();
    long captured = args.length + 7;
    Hot.show("capturing", () -> ((LongUnaryOperator & Serializable) x -> x * captured).applyAsLong(6));
    Hot.show("constructor reference", () -> ((IntFunction<List<String>>) ArrayList::new).apply(3));
    Hot.show("bound receiver", () -> ((Supplier<Object>) new Derived(2)::who).get());
    Hot.show("record", () -> new Point(1, -0.0, null) + " " + new Point(1, 2, "p").hashCode()
        + new Point(1, 2, "p").equals(new Point(1, 2, "p")));
    Hot.show("concatenation", () -> "\u0001" + captured + '\u20ac' + 1.5f + (byte) captured + null + (captured > 0));
  }
}
