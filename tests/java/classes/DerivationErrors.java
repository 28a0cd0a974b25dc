import java.util.Arrays;

/** Everything that can go wrong between a class file and a loaded class (JVMS 5.3.5). */
public class DerivationErrors {
  static void load(String title, Forge forge) {
    Forge.show(title, () -> forge.initialize("A"));
  }

  static void define(String title, String name, byte[] bytes) {
    Forge.show(title, () -> new Forge().define(name, bytes));
  }

  public static void main(String[] args) {
    byte[] good = Forge.assemble("public class A", "new");
    define("good", null, good);
    define("empty", "A", new byte[0]);
    define("truncated", "A", Arrays.copyOf(good, good.length - 1));
    define("extra bytes", "A", Arrays.copyOf(good, good.length + 1));
    define("bad magic", null, new byte[16]);
    define("wrong name", "B", good);
    define("too new", "A", Forge.assemble("class A", "version 62"));
    define("too old", "A", Forge.assemble("class A", "version 44"));
    define("minor version", "A", Forge.assemble("class A", "version " + (1 << 16 | 61)));
    define("preview", "A", Forge.assemble("class A", "version " + (0xffff << 16 | 61)));
    define("old preview", "A", Forge.assemble("class A", "version " + (0xffff << 16 | 60)));
    define("prohibited package", null, Forge.assemble("class java/lang/Mine"));
    define("module", "A", Forge.assemble("module class A"));
    define("class flags", "A", Forge.assemble("final abstract class A"));
    define("field flags", "A", Forge.assemble("class A", "public private f I"));
    define("method flags", "A", Forge.assemble("class A", "abstract static m ()V"));
    define("field name", "A", Forge.assemble("class A", "a.b I"));
    define("field descriptor", "A", Forge.assemble("class A", "f V"));
    define("duplicate method", "A", Forge.assemble("class A", "native m ()V", "native m ()V"));
    define("duplicate interface", "A", Forge.assemble("class A implements java/lang/Cloneable,java/lang/Cloneable"));
    define("no code", "A", Forge.assemble("class A", "m ()V"));
    define("constant value", "A", Forge.assemble("class A", "static f J: 1"));
    Forge.show("duplicate class", () -> {
      Forge forge = new Forge();
      forge.define("A", good);
      return forge.define("A", good);
    });

    load("own superclass", new Forge().add("class A extends A"));
    load("cycle", new Forge().add("class A extends B").add("class B extends C").add("class C extends A"));
    load("interface cycle", new Forge().add("interface A implements B").add("interface B implements A"));
    load("missing superclass", new Forge().add("class A extends p/Missing"));
    load("missing interface", new Forge().add("class A implements Missing"));
    load("final superclass", new Forge().add("class A extends java/lang/String"));
    load("interface as superclass", new Forge().add("class A extends java/lang/Runnable"));
    load("class as interface", new Forge().add("class A implements java/lang/Thread"));
    load("final method", new Forge().add("class A", "public notify ()V: return"));
    load("final method, unseen", new Forge().add("class A extends p/B", "m ()V: return")
        .add("public class p/B", "final m ()V: return"));
    load("private superclass", new Forge().add("class A extends p/B").add("class p/B"));
    load("private abstract superclass", new Forge()
        .add("class A extends p/B").add("abstract class p/B"));
    load("private interface", new Forge().add("class A implements p/I").add("interface p/I"));
    load("same package, other loader", new Forge().add("class A extends Forge"));
    load("unexported superclass", new Forge().add("class A extends jdk/internal/misc/VM"));
    load("unexported interface", new Forge().add("class A implements sun/nio/ch/Interruptible"));
    load("magic accessor", new Forge().add("class A extends jdk/internal/reflect/MethodAccessorImpl"));
    load("permitted", new Forge().add("class A extends S").add("class S", "permits A"));
    load("not permitted", new Forge().add("class A extends S").add("class S", "permits B"));
    load("permitted, other package", new Forge().add("class A extends p/S").add("public class p/S", "permits A"));
    load("sealed interface", new Forge().add("class A implements S").add("interface S", "permits B"));
    load("sealed superinterface", new Forge().add("interface A implements S").add("interface S", "permits B"));
    load("sealed in another module", new Forge().add("public class A implements java/lang/constant/ConstantDesc"));
    load("sealed too early", new Forge().add("class A extends S").add("class S", "permits B", "version 60"));

    for (String name : new String[] {"p.Missing", "[Lp.Missing;", "[V", "[Ljava.lang.String", "int", "", "[[I",
        "java/lang/String", "[[Ljava.lang.String;", "[".repeat(256) + "I"}) {
      Forge.show("forName", () -> Class.forName(name, false, null));
      Forge.show("forName", () -> Class.forName(name));
    }
  }
}
