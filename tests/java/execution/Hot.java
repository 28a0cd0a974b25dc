import java.util.LinkedHashSet;
import java.util.Set;

/** Runs an action until it has been compiled, and prints each distinct outcome. */
final class Hot {
  static void show(String title, Forge.Action action) {
    Set<String> outcomes = new LinkedHashSet<>();
    for (int i = 0; i < 300; i++) {
      try {
        outcomes.add(String.valueOf(action.run()));
      } catch (Throwable thrown) {
        outcomes.add(thrown.toString());
      }
    }
    Forge.show(title, () -> outcomes);
  }
}
