import java.util.List;
import java.util.Objects;

/** The messages of JEP 358. */
public class NullPointerMessages {
  static NullPointerMessages shared;
  static int[][][][][][][] deep = new int[1][1][1][1][1][1][];

  NullPointerMessages next;
  long wide;
  int index;
  Object[] objects;

  static NullPointerMessages nothing(
      String text, Object[] objects, StringBuilder builder, List<?> list, double number) {
    return null;
  }

  private void own() { }

  void instanceCases(long skipped, String parameter, String reassigned) {
    try {
      parameter.length();
    } catch (NullPointerException thrown) {
      System.out.println(thrown.getMessage());
    }
    try {
      reassigned = parameter;
      reassigned.length();
    } catch (NullPointerException thrown) {
      System.out.println(thrown.getMessage());
    }
    Forge.show("this", () -> next.index);
    Forge.show("dup", () -> next.wide++);
  }

  static <T> T none() {
    return null;
  }

  public static void main(String[] args) {
    NullPointerMessages one = new NullPointerMessages();
    NullPointerMessages chain = new NullPointerMessages();
    NullPointerMessages last = chain;
    for (int i = 0; i < 6; i++) last = last.next = new NullPointerMessages();
    one.instanceCases(0, null, "");

    List<Forge.Action> cases = List.of(
        () -> shared.index,
        () -> shared.wide = 1,
        () -> one.next.next = one,
        () -> one.objects.length,
        () -> one.objects[0],
        () -> one.objects[0] = one,
        () -> ((long[]) none())[0] = 1,
        () -> ((boolean[]) none())[0],
        () -> ((char[]) none())[0],
        () -> ((short[]) none())[0] = 1,
        () -> ((double[]) none())[0] += 1,
        () -> deep[0][0][0][0][0][0][0],
        () -> deep[one.index][0][0][0][0][one.index * 2].length,
        () -> (new String[2000])[1000].length(),
        () -> chain.next.next.next.next.next.next.next.index,
        () -> nothing(null, null, null, null, 0).index,
        () -> nothing(null, null, null, null, 0).toString(),
        () -> (one.index > 0 ? one : shared).index,
        () -> (one.index > 0 ? chain : one).next.index,
        () -> ((String) null).regionMatches(true, 0, "", 0, 0),
        () -> NullPointerMessages.<List<String>>none().size(),
        () -> NullPointerMessages.<Integer>none() + 1,
        () -> { shared.own(); return null; },
        () -> { throw null; },
        () -> { synchronized (shared) { return null; } },
        () -> { throw new NullPointerException(); },
        () -> Objects.requireNonNull(null),
        () -> { System.arraycopy(null, 0, null, 0, 0); return null; });
    for (int i = 0; i < cases.size(); i++) Forge.show("case " + i, cases.get(i));

    // Without a LocalVariableTable.
    for (String code : List.of("aload 3; arraylength", "aconst_null; astore 3; aload 3; arraylength",
        "aconst_null; astore 9; aload 9; arraylength", "aload 0; getfield Main f [I; arraylength",
        "aconst_null; astore 0; aload 0; arraylength")) {
      Forge.show(code,
          ()
              -> new Forge()
                  .add("public class Main", "new", "f [I", "m (J[I)I: " + code + "; ireturn",
                      "public static run ()Ljava/lang/Object;: make Main; lconst_0; aconst_null; "
                          + "invokevirtual Main m (J[I)I; box; areturn")
                  .run());
    }
  }
}
