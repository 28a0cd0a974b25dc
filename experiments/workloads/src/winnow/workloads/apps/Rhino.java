package winnow.workloads.apps;

import java.io.IOException;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Scriptable;
import winnow.workloads.Digest;
import winnow.workloads.Resources;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** Rhino runs {@code spreadsheet.js} twice: in its own interpreter, and compiled to Java classes. */
public final class Rhino implements Workload {
    private static final int INTERPRETED = -1;
    /** At higher levels, Rhino 1.7.14 miscompiles the script into an endless recursion. */
    private static final int COMPILED = 0;

    private final String script;

    public Rhino(Setup setup) throws IOException {
        String call = "run(" + setup.pick(60, 1_500, 10_000) + ", " + setup.pick(1, 5, 7) + ");";
        script = Resources.read(Rhino.class, "spreadsheet.js") + call;
    }

    @Override
    public long iterate() {
        return new Digest().add(evaluate(INTERPRETED)).add(evaluate(COMPILED)).value();
    }

    private String evaluate(int optimizationLevel) {
        try (Context context = Context.enter()) {
            context.setOptimizationLevel(optimizationLevel);
            Scriptable scope = context.initStandardObjects();
            return Context.toString(context.evaluateString(scope, script, "spreadsheet.js", 1, null));
        }
    }
}
