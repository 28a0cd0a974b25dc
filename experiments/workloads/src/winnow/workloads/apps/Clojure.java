package winnow.workloads.apps;

import clojure.lang.IFn;
import java.io.IOException;
import winnow.workloads.Digest;
import winnow.workloads.Resources;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;

/** Clojure compiles {@code life.clj}, then runs it on several threads: persistent collections and lazy sequences. */
public final class Clojure implements Workload {
    private final String script;
    private final int threads;
    private final int worlds;
    private final long side;
    private final long generations;

    public Clojure(Setup setup) throws IOException {
        script = Resources.read(Clojure.class, "life.clj");
        threads = setup.threads();
        worlds = setup.pick(4, 24, 96);
        side = setup.pick(12, 40, 64);
        generations = setup.pick(3, 24, 32);
    }

    @Override
    public long iterate() throws Exception {
        IFn simulate = (IFn) clojure.java.api.Clojure.var("clojure.core", "load-string").invoke(script);
        return Shards.run(threads, worlds,
                world -> new Digest().add((String) simulate.invoke(world + 1L, side, generations)).value());
    }
}
