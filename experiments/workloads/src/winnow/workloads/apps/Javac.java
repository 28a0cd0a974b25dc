package winnow.workloads.apps;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.LongUnaryOperator;
import java.util.spi.ToolProvider;
import winnow.workloads.Digest;
import winnow.workloads.Setup;

/** The JDK's compiler. Its output differs between JDKs, so the checksum comes from running the compiled program. */
public final class Javac extends CompilerWorkload {
    private final ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow(
            () -> new IllegalStateException("this Java runtime has no javac: use a JDK"));

    public Javac(Setup setup) throws IOException {
        super(setup, setup.pick(8, 150, 1000), setup.pick(1, 1, 3));
    }

    @Override
    boolean compile(String[] commandLine, PrintWriter messages) {
        return javac.run(messages, messages, commandLine) == 0;
    }

    @Override
    long checksumOfClasses() throws IOException, ReflectiveOperationException {
        Digest digest = new Digest();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, null)) {
            for (int unit = 0; unit < units; unit++) {
                Object instance = loader.loadClass(GeneratedProgram.className(unit)).getConstructor().newInstance();
                digest.add(((LongUnaryOperator) instance).applyAsLong(unit));
            }
        }
        return digest.value();
    }
}
