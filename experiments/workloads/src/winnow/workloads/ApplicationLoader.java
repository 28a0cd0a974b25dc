package winnow.workloads;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Loads one application and its driver. On a shared class path, every workload would open every application's jars
 * and pick up the service providers in them.
 */
final class ApplicationLoader extends URLClassLoader {
    private static final String DRIVER_PREFIX = "winnow.workloads.apps.";

    static {
        registerAsParallelCapable();
    }

    ApplicationLoader(List<String> jars) throws MalformedURLException, UsageError {
        super(new URL[] {Main.class.getProtectionDomain().getCodeSource().getLocation()}, Main.class.getClassLoader());
        for (String jar : jars) {
            File file = new File(jar);
            if (!file.isFile()) {
                throw new UsageError(jar + " is missing: install the packages in experiments/packages.txt");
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
