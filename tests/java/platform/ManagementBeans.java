import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** What benchmark harnesses read. It prints relations between figures, which hold on any VM. */
public class ManagementBeans {
  static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  static Object sink;

  static void check(String what, boolean holds) {
    if (!holds) throw new AssertionError(what);
    System.out.println(what);
  }

  static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(b -> b.getCollectionCount()).sum();
  }

  static void memory() throws Exception {
    BlockingQueue<GarbageCollectionNotificationInfo> notes = new LinkedBlockingQueue<>();
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector).addNotificationListener(
          (n, unused) -> notes.add(GarbageCollectionNotificationInfo.from((CompositeData) n.getUserData())), null, null);
    }
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    long before = collections();
    sink = new byte[8 << 20];
    System.gc();
    long used = memory.getHeapMemoryUsage().getUsed();
    sink = null;
    System.gc();
    check("collections are counted", collections() >= before + 2);
    check("usage falls", memory.getHeapMemoryUsage().getUsed() < used - (4 << 20));
    check("the limit is Runtime's", memory.getHeapMemoryUsage().getMax() == Runtime.getRuntime().maxMemory());
    check("metadata is counted", memory.getNonHeapMemoryUsage().getUsed() > 100_000);

    GarbageCollectionNotificationInfo note;
    do note = notes.take(); while (!note.getGcCause().equals("System.gc()"));
    GcInfo info = note.getGcInfo();
    check("a notification has the pools", info.getMemoryUsageAfterGc().containsKey("Metaspace") && info.getEndTime() >= info.getStartTime());
    for (var collector : ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class)) {
      GcInfo last = collector.getLastGcInfo();
      if (last != null && (last.getId() < 1 || last.getId() > collector.getCollectionCount())) throw new AssertionError(collector.getName());
    }

    long peaks = 0;
    long peaksAfterReset = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getMemoryManagerNames().length == 0) throw new AssertionError(pool.getName());
      if (pool.getType() != MemoryType.HEAP) continue;
      peaks += pool.getPeakUsage().getUsed();
      pool.resetPeakUsage();
      peaksAfterReset += pool.getPeakUsage().getUsed();
    }
    check("peaks can be reset", peaks >= 8 << 20 && peaksAfterReset < peaks);
  }

  static void threadFigures() throws Exception {
    long id = Thread.currentThread().getId();
    long bytes = THREADS.getThreadAllocatedBytes(id);
    for (int i = 0; i < 1000; i++) sink = new long[126];
    long allocated = THREADS.getThreadAllocatedBytes(id) - bytes;
    check("allocation is counted exactly", allocated >= 1_024_000 && allocated < 1_040_000);
    long time = THREADS.getCurrentThreadCpuTime();
    // The kernel samples user time at its ticks, which can all miss a thread that runs in short turns.
    while (THREADS.getThreadCpuTime(new long[] {id})[0]
        < time + (THREADS.getCurrentThreadUserTime() > 0 ? 20_000_000 : 2_000_000_000)) {
      sink = new Object();
    }
    check("user time is counted", THREADS.getCurrentThreadUserTime() > 0);

    Phaser step = new Phaser(2);
    long other = daemon("other", () -> {
      while (true) {
        step.arriveAndAwaitAdvance();
        sink = new long[625];
      }
    }).getId();
    long[] counts = new long[4];
    for (int i = 0; i < counts.length; i++) {
      while (step.getArrivedParties() == 0) Thread.yield();
      counts[i] = THREADS.getThreadAllocatedBytes(other);
      step.arrive();
    }
    check("so is another thread's", Math.abs(counts[3] - counts[2] - 5000) < 1000);

    long started = THREADS.getTotalStartedThreadCount();
    Thread brief = new Thread();
    brief.start();
    brief.join();
    check("threads are counted", THREADS.getTotalStartedThreadCount() == started + 1 && THREADS.getPeakThreadCount() >= THREADS.getThreadCount());
    check("a dead thread has no figures", THREADS.getThreadInfo(brief.getId()) == null && THREADS.getThreadCpuTime(brief.getId()) == -1);
  }

  static Thread daemon(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void deadlock() {
    check("no deadlock yet", THREADS.findDeadlockedThreads() == null);
    Object monitor = new StringBuilder();
    ReentrantLock lock = new ReentrantLock();
    Phaser both = new Phaser(2);
    Thread first = daemon("first", () -> {
      synchronized (monitor) {
        both.arriveAndAwaitAdvance();
        lock.lock();
      }
    });
    Thread second = daemon("second", () -> {
      lock.lock();
      both.arriveAndAwaitAdvance();
      synchronized (monitor) {
        lock.unlock();
      }
    });
    while (THREADS.findDeadlockedThreads() == null) Thread.yield();
    check("two threads are in it", THREADS.findDeadlockedThreads().length == 2);
    check("it is not of monitors alone", THREADS.findMonitorDeadlockedThreads() == null);
    for (ThreadInfo info : THREADS.getThreadInfo(new long[] {first.getId(), second.getId()}, true, true)) {
      System.out.println(info.getThreadName() + " " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
          + " held by " + info.getLockOwnerName() + "; holds " + info.getLockedMonitors().length + " and "
          + info.getLockedSynchronizers().length + "; at " + info.getStackTrace()[0].getMethodName());
    }
    check("depth is limited", THREADS.getThreadInfo(first.getId(), 2).getStackTrace().length == 2);
    check("all are dumped", THREADS.dumpAllThreads(false, false).length == THREADS.getThreadCount());
  }

  static void runtime() throws Exception {
    RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
    check("the process is this one", runtime.getPid() == ProcessHandle.current().pid());
    check("it started lately", Math.abs(System.currentTimeMillis() - runtime.getUptime() - runtime.getStartTime()) < 60_000);
    ClassLoadingMXBean loading = ManagementFactory.getClassLoadingMXBean();
    long loaded = loading.getTotalLoadedClassCount();
    sink = new Object() {};
    check("classes are counted", loading.getTotalLoadedClassCount() > loaded && !loading.isVerbose());
    CompilationMXBean compilation = ManagementFactory.getCompilationMXBean();
    check("compile time is known", compilation == null || compilation.getTotalCompilationTime() >= 0);

    HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    System.out.println(options.getVMOption("ObjectAlignmentInBytes").getValue() + " " + options.getVMOption("DisableExplicitGC").getValue());
    check("the heap size is known", Long.parseLong(options.getVMOption("MaxHeapSize").getValue()) >= Runtime.getRuntime().maxMemory());
    try {
      options.getVMOption("Missing");
    } catch (IllegalArgumentException e) {
      System.out.println(e);
    }

    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
      String[] attributes = Arrays.stream(server.getMBeanInfo(name).getAttributes()).map(a -> a.getName()).toArray(String[]::new);
      if (server.getAttributes(name, attributes).isEmpty()) throw new AssertionError(name);
    }
  }

  public static void main(String[] arguments) throws Exception {
    memory();
    threadFigures();
    deadlock();
    runtime();
  }
}
