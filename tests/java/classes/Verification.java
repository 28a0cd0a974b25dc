/** The verifier for each class-file version, and the classes that it loads. */
public class Verification {
  static void check(String title, int version, String code) {
    Forge.show(title + " " + version,
        ()
            -> new Forge()
                .add("public class p/Base", "new", "protected f I")
                .add("public interface I")
                .add("public class Main extends p/Base", "version " + version, "new",
                    "public static run ()Ljava/lang/Object;: " + code)
                .run());
  }

  public static void main(String[] args) {
    for (int version : new int[] {45, 49, 50, 51, 61}) {
      check("good", version, "make Main; getfield p/Base f I; box; areturn");
      check("subroutine", version, "iconst_1; istore 0; jsr s; jsr s; iload 0; box; areturn; "
          + "label s; astore 1; iload 0; dup; iadd; istore 0; ret 1");
      check("branch without a frame", version, "iconst_0; ifeq on; label on; aconst_null; areturn");
      check("int as reference", version, "iconst_0; areturn");
      check("unset local", version, "aload 0; areturn");
      check("uninitialised", version, "new Main; invokevirtual Main toString ()Ljava/lang/String;; areturn");
      check("wrong class", version, "ldc text; getfield Main f I; box; areturn");
      check("protected", version, "make p/Base; getfield p/Base f I; box; areturn");
      check("not throwable", version, "make Main; athrow");
      check("falls off the end", version, "nop");
      check("needs a missing class", version, "aconst_null; checkcast Missing; getfield Main f I; box; areturn");
      check("needs no missing class", version, "aconst_null; checkcast Missing; areturn");
    }

    Forge forge =
        new Forge().add("public class Bad", "static m ()V: iconst_0; athrow").add("public class Child extends Bad");
    Forge.show("loading does not verify", () -> forge.loadClass("Child"));
    for (int i = 0; i < 2; i++) Forge.show("linking does", () -> forge.initialize("Child"));
  }
}
