import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Eight threads run workloads and chores in rounds. After each round the VM is at rest, and a line gives its native
 * memory. A wrong result ends the run with status 1.
 *
 * <p>Arguments: the least seconds, the least rounds, the workloads' jar, and names of workloads. The properties
 * {@code leak} and {@code hang} plant those faults.
 */
public class Soak {
  interface Task {
    void run(Random random) throws Exception;
  }

  static final int MUTATORS = 8;
  static final List<Task> CHORES = List.of(Soak::replaceEntries, Soak::startThreads, Soak::intern, Soak::abandon);

  /** Long-lived and shared by all threads. Its lock guards it. */
  static class Entry {
    int[] payload = {};
    int value;
    final int hash = hashCode();
    WeakReference<int[]> weak = new WeakReference<>(payload);
  }

  static class Mortal {
    final long global = Natives.newGlobal(this, true);

    Mortal() {
      unfinished.incrementAndGet();
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      Natives.takeGlobal(global, true);
      unfinished.decrementAndGet();
    }
  }

  static final Entry[] entries = new Entry[50_000];
  static final Cleaner cleaner = Cleaner.create();
  static final AtomicInteger unfinished = new AtomicInteger(); // finalizers and cleaning actions
  static final AtomicLong tasksDone = new AtomicLong();
  static final Queue<Task> waiting = new ConcurrentLinkedQueue<>();
  static final CyclicBarrier edgeOfRound = new CyclicBarrier(MUTATORS + 1);
  static volatile long nanosRun;

  static void require(boolean condition, String fault) {
    if (!condition)
      throw new AssertionError(fault);
  }

  /** In a loader and a thread of its own, so that its classes and their code are made and unloaded each time. */
  static void runWorkload(URL jar, String name) throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar})) {
      Method run = loader.loadClass("winnow.workloads.Main").getDeclaredMethod("run", String[].class);
      run.setAccessible(true);
      FutureTask<Object> status = new FutureTask<>(() -> run.invoke(null, (Object) new String[] {"-s", "small", name}));
      new Thread(status).start();
      require(status.get().equals(0), name + " failed");
    }
  }

  static void replaceEntries(Random random) {
    for (int step = 0; step < 5000; step++) {
      int index = random.nextInt(step % 2 == 0 ? 16 : entries.length);
      Entry entry = entries[index];
      synchronized (entry) {
        require(entry.hashCode() == entry.hash, "an identity hash changed");
        require(entry.weak.get() == entry.payload, "a live referent was lost");
        for (int element : entry.payload) require(element == entry.value, "an entry is damaged");
        entry.value = random.nextInt();
        entry.payload = new int[index < 16 && random.nextInt(100) == 0 ? 50_000 : random.nextInt(60)];
        Arrays.fill(entry.payload, entry.value);
        entry.weak = new WeakReference<>(entry.payload);
      }
    }
  }

  /** Each thread ends with stores into an old entry still in its barrier buffer. */
  static void startThreads(Random random) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int count = 0; count < 20; count++) {
      Entry entry = entries[random.nextInt(entries.length)];
      threads.add(new Thread(() -> {
        synchronized (entry) {
          entry.payload = entry.payload.clone();
          entry.weak = new WeakReference<>(entry.payload);
        }
      }));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) thread.join();
  }

  static void intern(Random random) {
    List<String> kept = new ArrayList<>();
    for (int count = 0; count < 2000; count++) {
      kept.add(Long.toString(count % 2 == 0 ? random.nextLong() : random.nextInt(10_000)).intern());
    }
    for (String each : kept) require(new String(each).intern() == each, "an interned string was lost");
  }

  /** Objects that own native memory. */
  static void abandon(Random random) {
    for (int count = 0; count < 100; count++) {
      new Mortal();
      long global = Natives.newGlobal(new int[] {count}, false);
      int expected = count;
      unfinished.incrementAndGet();
      cleaner.register(ByteBuffer.allocateDirect(1 + random.nextInt(2000)), () -> {
        if (((int[]) Natives.takeGlobal(global, false))[0] == expected)
          unfinished.decrementAndGet();
      });
    }
  }

  static void mutate(Random random) throws Exception {
    while (true) {
      edgeOfRound.await();
      for (Task task; (task = waiting.poll()) != null; tasksDone.incrementAndGet()) task.run(random);
      edgeOfRound.await();
    }
  }

  /** A gap of over a second counts as one second, so a process that is stopped for a while still soaks in full. */
  static void keepTime() throws InterruptedException {
    for (long last = System.nanoTime(); ; ) {
      Thread.sleep(100);
      long now = System.nanoTime();
      nanosRun += Math.min(now - last, 1_000_000_000);
      last = now;
    }
  }

  static void startDaemon(Task task, int seed) {
    Thread thread = new Thread(() -> {
      try {
        task.run(new Random(seed));
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    });
    thread.setDaemon(true);
    thread.start();
  }

  static long residentBytes() throws Exception {
    String line = Files.readAllLines(Path.of("/proc/self/status"))
                      .stream()
                      .filter(each -> each.startsWith("VmRSS:"))
                      .findFirst()
                      .get();
    return 1024 * Long.parseLong(line.split("\\s+")[1]);
  }

  /** A method that is being compiled keeps its loader alive, and so does a chain of weaker references. */
  static void comeToRest() throws InterruptedException {
    long before = 0;
    for (int calm = 0; calm < 4;) {
      System.gc();
      Thread.sleep(20);
      long activity = ManagementFactory.getCompilationMXBean().getTotalCompilationTime()
          + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
      calm = activity == before && unfinished.get() == 0 ? calm + 1 : 0;
      before = activity;
    }
  }

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
      try {
        thrown.printStackTrace();
      } finally {
        Runtime.getRuntime().halt(1);
      }
    });
    PrintStream out = System.out;
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    URLConnection.setDefaultUseCaches("jar", false); // or closing one loader would close another's jar
    long leastNanos = Long.parseLong(args[0]) * 1_000_000_000;
    startDaemon(random -> keepTime(), 0);
    URL jar = Path.of(args[2]).toUri().toURL();

    List<Task> tasks = new ArrayList<>();
    for (String name : List.of(args).subList(3, args.length)) {
      tasks.add(random -> runWorkload(jar, name));
      tasks.addAll(CHORES);
    }
    tasks.add(random -> Natives.leak(Integer.getInteger("leak", 0)));
    if (Boolean.getBoolean("hang"))
      tasks.add(random -> Thread.currentThread().join());
    Arrays.setAll(entries, index -> new Entry());
    for (int index = 0; index < MUTATORS; index++) startDaemon(Soak::mutate, index);

    for (int round = 0; round < Integer.parseInt(args[1]) || nanosRun < leastNanos; round++) {
      Collections.shuffle(tasks, new Random(round));
      waiting.addAll(tasks);
      edgeOfRound.await();
      edgeOfRound.await();
      comeToRest();
      out.printf("{\"seconds\": %d, \"tasks\": %d, \"allocated\": %d, \"resident\": %d, \"classes\": %d,"
              + " \"unloaded\": %d}%n",
          nanosRun / 1_000_000_000, tasksDone.get(), Natives.allocatedBytes(), residentBytes(),
          ManagementFactory.getClassLoadingMXBean().getLoadedClassCount(),
          ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    }
    System.exit(0);
  }
}
