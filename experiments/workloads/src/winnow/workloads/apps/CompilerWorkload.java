package winnow.workloads.apps;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import winnow.workloads.Digest;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** What the drivers of the two Java compilers share: compile a generated program from files to files. */
abstract class CompilerWorkload implements Workload {
    final int units;
    final Path classes;
    private final int rounds;
    private final List<String> arguments;

    CompilerWorkload(Setup setup, int units, int rounds, String... options) throws IOException {
        this.units = units;
        this.rounds = rounds;
        Path scratch = setup.scratch().toPath();
        classes = Files.createDirectory(scratch.resolve("classes"));
        Path sources = scratch.resolve("sources");
        arguments = new ArrayList<>(List.of(options));
        // Without a class path of its own, a compiler searches that of the VM.
        arguments.addAll(List.of("-g", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-cp", sources.toString()));
        arguments.addAll(List.of("-d", classes.toString()));
        arguments.addAll(GeneratedProgram.write(sources, units));
    }

    /** Returns whether compilation succeeded. */
    abstract boolean compile(String[] commandLine, PrintWriter messages);

    abstract long checksumOfClasses() throws Exception;

    @Override
    public final long iterate() throws Exception {
        Digest digest = new Digest();
        for (int round = 0; round < rounds; round++) {
            StringWriter messages = new StringWriter();
            if (!compile(arguments.toArray(new String[0]), new PrintWriter(messages))) {
                throw new IllegalStateException("compilation failed:\n" + messages);
            }
            digest.add(checksumOfClasses());
        }
        return digest.value();
    }
}
