package winnow.workloads.apps;

import java.io.IOException;
import java.util.Properties;
import org.python.util.PythonInterpreter;
import winnow.workloads.Digest;
import winnow.workloads.Resources;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** Jython compiles {@code routes.py} to Java classes and runs it. */
public final class Jython implements Workload {
    private final String script;
    private final String call;

    public Jython(Setup setup) throws IOException {
        script = Resources.read(Jython.class, "routes.py");
        call = "run(" + setup.pick(60, 2_000, 20_000) + ", " + setup.pick(2, 24, 20) + ")";
        // Keep Jython from reading or writing anything outside its jars.
        Properties settings = new Properties();
        settings.setProperty("python.home", setup.scratch().toString());
        settings.setProperty("python.cachedir.skip", "true");
        settings.setProperty("python.import.site", "false");
        settings.setProperty("python.console.encoding", "UTF-8");
        PythonInterpreter.initialize(System.getProperties(), settings, new String[0]);
    }

    @Override
    public long iterate() {
        try (PythonInterpreter python = new PythonInterpreter()) {
            python.exec(script);
            return new Digest().add(python.eval(call).toString()).value();
        }
    }
}
