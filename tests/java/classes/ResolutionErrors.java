/** Resolving classes, fields and methods, with each error of JVMS 5.4.3 and 5.4.4. */
public class ResolutionErrors {
  static Forge library() {
    return new Forge()
        .add("public class p/B", "new", "public f I", "public static s I", "private hidden I", "protected guarded I",
            "local I", "public final fixed I", "public static final FIXED I: 7", "protected static shared I",
            "public m ()I: iconst_1; ireturn", "public static sm ()I: iconst_2; ireturn",
            "private pm ()I: iconst_3; ireturn", "protected gm ()I: iconst_4; ireturn")
        .add("public class p/Sub extends p/B", "new")
        .add("public class p/Bare extends p/B")
        .add("public abstract class p/Abstract", "new", "public abstract m ()I")
        .add("public interface p/I", "public abstract m ()I", "public static sm ()I: iconst_5; ireturn",
            "public static final K I: 9")
        .add("public class p/Impl implements p/I", "new")
        .add("class p/Private");
  }

  static void run(String code) {
    Forge.show(
        code, () -> library().main(code + (code.matches(".*[ )]I") ? "; box" : "; aconst_null") + "; areturn").run());
  }

  static void nest(String title, String hostClaim, String memberClaim) {
    Forge.show(title,
        ()
            -> new Forge()
                .add("public class Host", hostClaim, "private static m ()I: iconst_1; ireturn")
                .add("public class Main", memberClaim,
                    "public static run ()Ljava/lang/Object;: invokestatic Host m ()I; box; areturn")
                .run());
  }

  public static void main(String[] args) {
    run("class Missing");
    run("class [[LMissing;");
    run("class p/Private");
    run("class [Lp/Private;");
    run("class jdk/internal/misc/VM");
    run("new p/Abstract");
    run("new p/I");
    run("aconst_null; instanceof Missing");

    run("getstatic p/B absent I");
    run("getstatic p/B f I");
    run("make p/Sub; getfield p/Sub s I");
    run("make p/B; getfield p/B hidden I");
    run("make p/B; getfield p/B guarded I");
    run("make p/B; getfield p/B local I");
    run("getstatic p/Sub FIXED I");
    run("getstatic p/Impl K I");
    run("iconst_0; putstatic p/B FIXED I; nop");
    run("make p/B; iconst_0; putfield p/B fixed I; nop");
    for (int version : new int[] {52, 53}) {
      Forge.show("late write " + version,
          ()
              -> new Forge()
                  .add("public class Main", "version " + version, "static final x I",
                      "public static run ()Ljava/lang/Object;: iconst_1; putstatic Main x I; aconst_null; areturn")
                  .run());
    }

    run("aconst_null; lconst_0; invokestatic p/B absent ([Ljava/lang/String;J)I");
    run("invokestatic p/B m ()I");
    run("invokestatic p/Sub sm ()I");
    run("invokestatic p/Sub m ()I");
    run("make p/Sub; invokevirtual p/Sub sm ()I");
    run("make p/B; invokevirtual p/B pm ()I");
    run("make p/B; invokevirtual p/B gm ()I");
    run("make p/Bare");
    run("make p/B; invokeinterface p/B m ()I");
    run("aconst_null; invokevirtual p/I m ()I");
    run("invokestatic p/I sm ()I");
    run("invokestatic interface p/I sm ()I");
    run("invokestatic interface p/B sm ()I");
    run("invokestatic p/Impl sm ()I");
    run("make p/Impl; invokeinterface p/I sm ()I");
    run("make p/B; invokeinterface p/I m ()I");
    run("make p/Impl; invokeinterface p/I m ()I");
    run("make p/Impl; invokevirtual p/Impl m ()I");
    run("make p/Impl; invokeinterface p/I clone ()Ljava/lang/Object;");
    run("make p/Impl; dup; invokeinterface p/I equals (Ljava/lang/Object;)Z; pop");
    run("iconst_1; anewarray p/B; invokevirtual java/lang/Object clone ()Ljava/lang/Object;");

    for (String through : new String[] {"p/B", "p/Sub", "Main"}) {
      Forge.show("protected through " + through,
          ()
              -> library()
                  .add("public class Main extends p/B",
                      "public static run ()Ljava/lang/Object;: getstatic " + through
                          + " shared I; pop; aconst_null; checkcast " + (through.equals("p/Sub") ? through : "Main")
                          + "; getfield " + through + " guarded I; box; areturn")
                  .run());
    }

    nest("nestmates", "member Main", "host Host");
    nest("no claim", "member Main", "version 61");
    nest("too old to claim", "member Main", "version 54");

    // A reference that has failed fails for good, even once its class exists.
    Forge forge = new Forge().main("class Late; areturn");
    Forge.show("first use", forge::run);
    Forge.show("late class", () -> forge.add("public class Late").loadClass("Late"));
    Forge.show("second use", forge::run);
  }
}
