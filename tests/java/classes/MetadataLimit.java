// flags: -XX:MaxMetaspaceSize=32m
// stress: 64m
import java.util.ArrayList;
import java.util.List;

/** Fills -XX:MaxMetaspaceSize, catches the error, lets go and carries on. */
public class MetadataLimit {
  public static void main(String[] args) {
    byte[] file = Forge.assemble("class Big",
        "static m ()V: ldc "
            + "x".repeat(60_000) + "; nop".repeat(30_000) + "; return");
    for (int round = 0; round < 3; round++) {
      List<Class<?>> kept = new ArrayList<>();
      try {
        while (kept.size() < 10_000) kept.add(new Forge().define("Big", file));
        System.out.println("no limit");
      } catch (OutOfMemoryError full) {
        boolean heldMany = kept.size() > 50;
        kept.clear();
        System.out.println(full.getMessage() + " " + heldMany);
      }
    }
    for (int i = 0; i < 2000; i++) new Forge().define("Big", file);
    System.out.println("dead classes make room");
  }
}
