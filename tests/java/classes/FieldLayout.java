import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** In random hierarchies, no two fields overlap and the collector finds every reference, static or not. */
public class FieldLayout {
  static final String[] TYPES = {"Z", "B", "C", "S", "I", "F", "J", "D", "Ljava/lang/Object;", "Ljava/lang/Object;"};

  static Object valueFor(Field field, int seed) {
    return switch (field.getType().getName()) {
      case "boolean" -> Boolean.valueOf(seed % 2 == 0);
      case "byte" -> Byte.valueOf((byte) ~seed);
      case "char" -> Character.valueOf((char) ~seed);
      case "short" -> Short.valueOf((short) ~seed);
      case "int" -> Integer.valueOf(~seed);
      case "float" -> Float.valueOf(seed / 7f);
      case "long" -> Long.valueOf(~(long) seed);
      case "double" -> Double.valueOf(seed / 7.0);
      default -> "object " + seed;
    };
  }

  public static void main(String[] args) throws Exception {
    Random random = new Random(1);
    List<Object> objects = new ArrayList<>();
    for (int round = 0; round < 60; round++) {
      Forge forge = new Forge();
      for (int depth = 0; depth < 4; depth++) {
        // Some objects outgrow the 64 slots that a shape's bit map covers.
        String[] members = new String[1 + random.nextInt(round % 6 == 0 ? 150 : 5)];
        members[0] = "new";
        for (int i = 1; i < members.length; i++) {
          members[i] = "public " + (random.nextInt(4) == 0 ? "static " : "") + "f" + depth + "_" + i + " "
              + TYPES[random.nextInt(TYPES.length)];
        }
        forge.add("public class C" + depth + (depth > 0 ? " extends C" + (depth - 1) : ""), members);
      }
      Object object = forge.loadClass("C3").getConstructor().newInstance();
      for (Field field : object.getClass().getFields()) field.set(object, valueFor(field, field.getName().hashCode()));
      objects.add(object);
    }
    System.gc();
    System.gc();
    int intact = 0;
    for (Object object : objects) {
      for (Field field : object.getClass().getFields()) {
        if (!field.get(object).equals(valueFor(field, field.getName().hashCode()))) throw new AssertionError(field);
        intact++;
      }
    }
    System.out.println(intact + " fields are intact");
  }
}
