// stress: 8m
/** A class with over a thousand superclasses, or tens of thousands of members, links without a crash. */
public class DeepHierarchy {
  public static void main(String[] args) throws Throwable {
    Forge forge = new Forge().add("public class C0", "public static x I: 7");
    int depth = 1500;
    for (int i = 1; i <= depth; i++) forge.add("public class C" + i + " extends C" + (i - 1)).loadClass("C" + i);
    Forge.show("deep", () -> forge.main("getstatic C" + depth + " x I; box; areturn").run());

    // Every interface has two paths to the one above it.
    forge.add("public interface I0", "public m ()I: iconst_3; ireturn");
    for (int i = 1; i <= 8; i++) {
      forge.add("public interface L" + i + " implements I" + (i - 1))
          .add("public interface R" + i + " implements I" + (i - 1));
      forge.add("public interface I" + i + " implements L" + i + ",R" + i);
    }
    Forge.show("diamonds", () -> forge.add("public class D implements I8", "new",
        "public static run ()Ljava/lang/Object;: make D; invokevirtual D m ()I; box; areturn").call("D", "run"));

    String[] members = new String[20_000];
    for (int i = 0; i < members.length; i++) members[i] = "public m" + i + " ()I: iconst_" + i % 5 + "; ireturn";
    members[0] = "new";
    Forge.show("wide", () -> new Forge().add("public class A", members).add("public class B extends A", members)
        .main("make B; invokevirtual A m19999 ()I; box; areturn").run());
  }
}
