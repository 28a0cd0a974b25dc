package winnow.workloads;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Loads one application and its driver. On a shared class path, every workload would open every application's jars
 * and pick up the service providers in them.
 */
final class ApplicationLoader extends URLClassLoader {
    private static final String DRIVER_PREFIX = "winnow.workloads.apps.";
    private static final URL WORKLOADS = Main.class.getProtectionDomain().getCodeSource().getLocation();

    static {
        registerAsParallelCapable();
    }

    ApplicationLoader(List<String> jars) throws MalformedURLException, UsageError {
        super(new URL[] {WORKLOADS}, Main.class.getClassLoader());
        // The tarball carries its own copies, for machines that lack Debian's.
        File carried = new File(new File(URI.create(WORKLOADS.toString())).getParentFile(), "applications");
        for (String jar : jars) {
            File file = carried.isDirectory() ? new File(carried, new File(jar).getName()) : new File(jar);
            if (!file.isFile()) {
                throw new UsageError(file + " is missing: install the packages in experiments/packages.txt");
            }
            addURL(file.toURI().toURL());
        }
    }

    /** The parent can find the drivers too, but not the classes that they use. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(DRIVER_PREFIX)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }
}
