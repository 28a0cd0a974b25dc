import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;

/** Classes that a Lookup defines, hidden or not. */
public class HiddenClasses {
  private static int secret = 7;

  static Class<?> hidden(String header, String code, ClassOption... options) throws IllegalAccessException {
    byte[] file = Forge.assemble(header, "new", "static own I: 3", "public static run ()Ljava/lang/Object;: " + code);
    return MethodHandles.lookup().defineHiddenClass(file, true, options).lookupClass();
  }

  static Object run(Class<?> type) throws Throwable {
    try {
      return type.getMethod("run").invoke(null);
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  public static void main(String[] args) throws Throwable {
    Class<?> plain = hidden("public class H", "class H; areturn");
    Forge.show(
        "name", () -> plain + " " + plain.isHidden() + " " + plain.descriptorString() + " " + plain.getCanonicalName());
    Forge.show("array", () -> Array.newInstance(plain, 1).getClass());
    Forge.show("names itself", () -> run(plain) == plain);
    Forge.show("own nest", () -> plain.getNestHost() == plain);
    Forge.show("not found by name", () -> Class.forName("H"));
    Forge.show("distinct", () -> hidden("public class H", "class H; areturn").getName().equals(plain.getName()));
    Forge.show("own field", () -> run(hidden("public class H", "getstatic H own I; box; areturn")));
    Forge.show(
        "own instance", () -> run(hidden("public class H", "make H; checkcast H; areturn")).getClass().isHidden());

    String peek = "getstatic HiddenClasses secret I; box; areturn";
    Forge.show("nestmate", () -> run(hidden("public class H", peek, ClassOption.NESTMATE)));
    Forge.show("outsider", () -> run(hidden("public class H", peek)));
    Forge.show("host", () -> hidden("public class H", peek, ClassOption.NESTMATE, ClassOption.STRONG).getNestHost());
    Forge.show("other package", () -> hidden("public class p/H", peek));
    Forge.show("unverifiable", () -> hidden("public class H", "iconst_0; areturn"));
    Forge.show("old version",
        ()
            -> run(MethodHandles.lookup()
                       .defineHiddenClass(Forge.assemble("public class H", "version 49", "new",
                                              "public static run ()Ljava/lang/Object;: make H; checkcast H; areturn"),
                           true)
                       .lookupClass())
                .getClass()
                .isHidden());

    Lookup withData = MethodHandles.lookup().defineHiddenClassWithClassData(Forge.assemble("class H"), "payload", true);
    Forge.show("class data", () -> MethodHandles.classData(withData, "_", String.class));
    for (int i = 0; i < 2; i++) {
      Forge.show("defineClass",
          () -> MethodHandles.lookup().defineClass(Forge.assemble("class Named")) == Class.forName("Named"));
    }
  }
}
