// stress: 8m
import java.util.Random;

/** Which method a call selects (JVMS 5.4.5, 5.4.6), in random hierarchies that mix packages, access and defaults. */
public class Overriding {
  static final String[] ACCESS = {"public ", "protected ", "", "", "private "};

  static String body(String access, String owner) {
    return access + "m ()Ljava/lang/Object;: ldc " + owner + "; areturn";
  }

  static String outcome(Forge forge, String caller, String method) {
    try {
      return String.valueOf(forge.call(caller.replace('/', '.'), method));
    } catch (Throwable thrown) {
      return thrown.getClass().getSimpleName();
    }
  }

  /** A chain of classes. Each calls its own m on an instance of each of its subclasses. */
  static void chain(Random random) {
    String[] names = new String[4];
    for (int i = 0; i < names.length; i++) names[i] = (random.nextBoolean() ? "p" : "q") + "/C" + i;
    Forge forge = new Forge();
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < names.length; i++) {
      String access = ACCESS[random.nextInt(ACCESS.length)];
      line.append(access).append(names[i]).append(", ");
      forge.add("public class " + names[i] + (i > 0 ? " extends " + names[i - 1] : ""), "new", body(access, "C" + i),
          "public static onLast ()Ljava/lang/Object;: make " + names[3] + "; invokevirtual " + names[i]
              + " m ()Ljava/lang/Object;; areturn");
    }
    for (String name : names) line.append(outcome(forge, name, "onLast")).append(' ');
    System.out.println(line);
  }

  /** A class under a graph of interfaces, each with a default m, an abstract one, or none. */
  static void interfaces(Random random) {
    Forge forge = new Forge().add(
        "public interface I0", random.nextBoolean() ? body("public ", "I0") : "public abstract m ()Ljava/lang/Object;");
    String[] members = {null, "public abstract m ()Ljava/lang/Object;", "version 61", "version 61"};
    for (int i = 1; i < 4; i++) {
      members[0] = body("public ", "I" + i);
      String supers = "I" + random.nextInt(i);
      forge.add("public interface I" + i + " implements " + supers, members[random.nextInt(members.length)]);
    }
    String[] inherited = {"version 61", "version 61", "version 61", body("public ", "B"), body("", "B")};
    forge.add("public class B implements I" + random.nextInt(3), "new", inherited[random.nextInt(inherited.length)]);
    forge.add("public class C extends B implements I3", "new",
        "public static viaInterface ()Ljava/lang/Object;: make C; invokeinterface I0 m ()Ljava/lang/Object;; areturn",
        "public static viaSuperinterface ()Ljava/lang/Object;: make C; "
            + "invokespecial interface I3 m ()Ljava/lang/Object;; areturn",
        "public static viaSuper ()Ljava/lang/Object;: make C; invokespecial B m ()Ljava/lang/Object;; areturn",
        "public static viaClass ()Ljava/lang/Object;: make C; invokevirtual C m ()Ljava/lang/Object;; areturn");
    StringBuilder line = new StringBuilder();
    for (String call : new String[] {"viaInterface", "viaSuperinterface", "viaSuper", "viaClass"}) {
      line.append(outcome(forge, "C", call)).append(' ');
    }
    System.out.println(line);
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) chain(random);
    for (int i = 0; i < 200; i++) interfaces(random);

    Forge.show("conflicting defaults", () -> new Forge().add("public interface I", body("public ", "I"))
        .add("public interface J", body("public ", "J")).add("public class C implements I,J", "new")
        .main("make C; invokeinterface I m ()Ljava/lang/Object;; areturn").run());
    Forge.show("super call skips no override",
        ()
            -> new Forge()
                .add("public class A", "new", body("public ", "A"))
                .add("public class B extends A", "new", body("public ", "B"))
                .add("public class Main extends B", "new",
                    "public static run ()Ljava/lang/Object;: make Main; invokespecial A m ()Ljava/lang/Object;; "
                        + "areturn")
                .run());
    Forge.show("package of another loader", () -> {
      Forge parent = new Forge().add("public class A", "new", body("", "A"),
          "public static on (LA;)Ljava/lang/Object;: aload 0; invokevirtual A m ()Ljava/lang/Object;; areturn");
      return new Forge("child", parent).add("public class B extends A", "new", body("", "B"))
          .main("make B; invokestatic A on (LA;)Ljava/lang/Object;; areturn").run();
    });
  }
}
