package winnow.workloads;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Text files packed in the jar. */
public final class Resources {
    private Resources() {}

    /** Reads the file {@code name} in the package of {@code neighbour}. */
    public static String read(Class<?> neighbour, String name) throws IOException {
        try (InputStream in = neighbour.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
