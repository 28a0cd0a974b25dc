package winnow.workloads.apps;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.Arrays;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;
import winnow.workloads.Digest;
import winnow.workloads.Setup;

/** The Eclipse compiler. The checksum covers every byte of every class file, so it belongs to one version of ecj. */
public final class Ecj extends CompilerWorkload {
    public Ecj(Setup setup) throws IOException {
        super(setup, setup.pick(12, 400, 1500), setup.pick(1, 1, 7), "-11");
    }

    @Override
    boolean compile(String[] commandLine, PrintWriter messages) {
        return BatchCompiler.compile(commandLine, messages, messages, null);
    }

    @Override
    long checksumOfClasses() throws IOException {
        Digest digest = new Digest();
        consume(classes.toFile(), digest);
        return digest.value();
    }

    /** Deletes each file once read, so that a later round cannot pass on the output of this one. */
    private static void consume(File folder, Digest digest) throws IOException {
        File[] files = folder.listFiles();
        Arrays.sort(files);
        for (File file : files) {
            digest.add(file.getName());
            if (file.isDirectory()) {
                consume(file, digest);
            } else {
                digest.add(Files.readAllBytes(file.toPath()));
            }
            Files.delete(file.toPath());
        }
    }
}
