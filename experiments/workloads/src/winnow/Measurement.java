package winnow;

/**
 * Marks the period that Winnow's statistics report apart from warm-up. Winnow replaces these methods; on any other
 * JVM they do nothing. Copy this class into any program.
 */
public final class Measurement {
    private Measurement() {}

    public static void begin() {}

    public static void end() {}
}
