// stress: 4m
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Faults of locks and safepoints that other runtimes have had. Most would show as a hang. */
public class ThreadFaults {
    interface Body {
        void run() throws Exception;
    }

    static final class Counter {
        int value;
        int hash;
    }

    static volatile Object sink;

    static Thread start(Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Exception e) {
                System.out.println("unexpected " + e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void joinAll(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            LockSupport.parkNanos(50_000);
        }
    }

    /** Returns only after a collection has really happened. */
    static void collect() {
        WeakReference<Object> witness = new WeakReference<>(new Object());
        while (!witness.refersTo(null)) {
            System.gc();
        }
    }

    static long branch(int depth) {
        return depth == 0 ? 1 : branch(depth - 1) + branch(depth - 1);
    }

    // The endless threads would take a processor from every later case, so this one runs last.
    static void loopsAndRecursionsPoll() throws Exception {
        CountDownLatch running = new CountDownLatch(2);
        start(() -> {
            running.countDown();
            int hash = 0;
            for (int i = 0; i < Integer.MAX_VALUE; i++) {
                for (int j = 0; j < Integer.MAX_VALUE; j++) {
                    hash = 31 * hash + j;
                }
            }
            sink = hash;
        });
        start(() -> {
            running.countDown();
            sink = branch(62);
        });
        running.await();
        for (int i = 0; i < 3; i++) {
            Thread.sleep(20);
            collect();
        }
        System.out.println("a counted loop and a recursion let collections through");
    }

    static Thread startWaiter(Object lock, long millis, boolean passOn) {
        AtomicInteger arrived = new AtomicInteger();
        Thread waiter = start(() -> {
            synchronized (lock) {
                arrived.set(1);
                try {
                    lock.wait(millis);
                    if (passOn) {
                        lock.notify();
                    }
                } catch (InterruptedException e) {
                    // Then the notification must have gone to the other waiter.
                }
            }
        });
        while (arrived.get() == 0) {
            LockSupport.parkNanos(10_000);
        }
        return waiter;
    }

    static void notifyIsNotLost() throws Exception {
        for (int round = 0; round < 200; round++) {
            Object lock = new Object();
            Thread leaving = startWaiter(lock, 0, true);
            Thread staying = startWaiter(lock, 0, false);
            synchronized (lock) {
                leaving.interrupt();
                if (round % 2 == 0) {
                    Thread.yield();
                }
                lock.notify();
            }
            joinAll(List.of(leaving, staying));
        }
        for (int round = 0; round < 20; round++) {
            Object lock = new Object();
            startWaiter(lock, 1, false).join();
            Thread staying = startWaiter(lock, 0, false);
            synchronized (lock) {
                lock.notify();
            }
            staying.join();
        }
        System.out.println("no notify was lost to an interrupt or a time-out");
    }

    static void aNotifiedThreadIsBlocked() throws Exception {
        Object lock = new Object();
        Thread waiter = startWaiter(lock, 0, false);
        awaitState(waiter, Thread.State.WAITING);
        synchronized (lock) {
            lock.notify();
            System.out.println("a notified thread is " + waiter.getState());
        }
        waiter.join();
    }

    static void parkKeepsItsOwnPermit() throws Exception {
        Object lock = new Object();
        LockSupport.unpark(Thread.currentThread());
        long start = System.nanoTime();
        Thread.sleep(5);
        synchronized (lock) {
            lock.wait(5);
        }
        boolean inFull = System.nanoTime() - start >= 10_000_000;
        LockSupport.park();
        System.out.println("sleep and wait ran in full, and left the permit: " + inFull);
    }

    static int nest(Object outer, int depth) throws InterruptedException {
        synchronized (outer) {
            synchronized (new Object()) {
                if (depth > 0) {
                    return nest(outer, depth - 1) + (Thread.holdsLock(outer) ? 1 : 0);
                }
                collect();
                outer.wait(1);
                return 0;
            }
        }
    }

    static void overflow(Object lock) {
        synchronized (lock) {
            overflow(lock);
        }
    }

    static void recursionCountsDoNotOverflow() throws Exception {
        Object lock = new Object();
        Thread deep = new Thread(null, () -> {
            try {
                System.out.println("levels held " + nest(lock, 70_000) + ", then " + Thread.holdsLock(lock));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }, "deep", 128 << 20);
        deep.start();
        deep.join();
        try {
            overflow(lock);
        } catch (StackOverflowError e) {
            System.out.println("held after a stack overflow: " + Thread.holdsLock(lock));
        }
    }

    static void add(Counter counter, int times) {
        for (int i = 0; i < times; i++) {
            synchronized (counter) {
                counter.value++;
            }
        }
    }

    static void deadThreadsLeaveTheirBiases() throws Exception {
        int total = 0;
        AtomicInteger falselyHeld = new AtomicInteger();
        for (int round = 0; round < 50; round++) {
            Counter counter = new Counter();
            start(() -> add(counter, 1)).join();
            Body heir = () -> {
                falselyHeld.addAndGet(Thread.holdsLock(counter) ? 1 : 0);
                add(counter, 500);
            };
            joinAll(List.of(start(heir), start(heir)));
            total += counter.value;
        }
        System.out.println("after their first owners died: " + total + " increments, " + falselyHeld + " falsely held");
    }

    static void lockingHashingAndMovingRace() throws Exception {
        Counter[] counters = new Counter[2_000];
        Arrays.setAll(counters, i -> new Counter());
        AtomicInteger changedHashes = new AtomicInteger();
        List<Thread> threads = new ArrayList<>();
        for (int t = 0; t < 4; t++) {
            int self = t;
            threads.add(start(() -> {
                for (int i = 0; i < counters.length; i++) {
                    Counter counter = counters[i];
                    int early = i % 5 == self ? counter.hashCode() : 0;
                    synchronized (counter) {
                        int value = counter.value;
                        sink = new byte[100];
                        if (i % 500 == 100 * self) {
                            collect();
                        }
                        counter.value = value + 1;
                        if (early != 0 || i % 7 == self) {
                            int hash = counter.hashCode();
                            if (early != 0 && early != hash || counter.hash != 0 && counter.hash != hash) {
                                changedHashes.incrementAndGet();
                            }
                            counter.hash = hash;
                        }
                    }
                }
            }));
        }
        joinAll(threads);
        collect();
        int total = 0;
        for (Counter counter : counters) {
            total += counter.value;
            changedHashes.addAndGet(counter.hash != 0 && counter.hash != counter.hashCode() ? 1 : 0);
        }
        System.out.println("while moving: " + total + " increments, " + changedHashes + " changed hashes");
    }

    static int divide(Counter counter, int[] divisors, int index) {
        synchronized (counter) {
            counter.value++;
            if (index == 1) {
                // Compiled code meets this branch before it has ever run.
                return Thread.holdsLock(counter) ? 1 : 0;
            }
            return 6 / divisors[index];
        }
    }

    /** Compiled code does not push the lock of a section that cannot reach a safepoint, until it leaves by the side. */
    static void briefSectionsLeaveByTheSide() throws Exception {
        Counter counter = new Counter();
        int[] divisors = {6, 1, 0};
        AtomicInteger thrown = new AtomicInteger();
        AtomicInteger sum = new AtomicInteger();
        Body body = () -> {
            for (int i = 1; i <= 60_000; i++) {
                try {
                    sum.addAndGet(divide(counter, i % 1009 == 0 ? null : divisors, i > 50_000 && i % 50 < 4 ? i % 50 : 0));
                } catch (RuntimeException e) {
                    thrown.addAndGet(Thread.holdsLock(counter) ? 1_000_000 : 1);
                }
            }
        };
        body.run();
        joinAll(List.of(start(body), start(body)));
        System.out.println("brief sections: " + counter.value + " entered, " + thrown + " threw, sum " + sum);
    }

    static void underManyLocks(int count, Body body) throws Exception {
        synchronized (new Object()) {
            if (count > 0) {
                underManyLocks(count - 1, body);
            } else {
                body.run();
            }
        }
    }

    /** A class of its own, which no other test has unbiased. */
    static final class Tally {
        int value;
    }

    static int incrementOrWait(Tally tally, Body rarely) throws Exception {
        synchronized (tally) {
            int before = tally.value;
            if (rarely != null) {
                rarely.run();
            }
            return tally.value = before + 1;
        }
    }

    /** A section that began as a brief one, with a bias, must still exclude others if its entry is pushed deep. */
    static void aBriefSectionLeavesUnderManyLocks() throws Exception {
        Tally tally = new Tally();
        List<Thread> rivals = new ArrayList<>();
        for (int i = 0; i < 100_000; i++) {
            incrementOrWait(tally, null);
        }
        underManyLocks(200, () -> incrementOrWait(tally, () -> {
            rivals.add(start(() -> incrementOrWait(tally, null)));
            awaitState(rivals.get(0), Thread.State.BLOCKED);
        }));
        joinAll(rivals);
        System.out.println("a deep brief section: " + tally.value);
    }

    static final class Parcel {
        int stamps;

        synchronized int stamp() {
            return ++stamps;
        }
    }

    /** Code that was compiled for a biasable class goes on working as the class is rebiased and then unbiased. */
    static void aClassIsUnbiasedUnderCompiledCode() throws Exception {
        Parcel[] parcels = new Parcel[5_000];
        AtomicInteger sum = new AtomicInteger();
        Body stampAll = () -> {
            int stamps = 0;
            for (Parcel parcel : parcels) {
                stamps += parcel.stamp();
            }
            sum.addAndGet(stamps);
        };
        for (int round = 0; round < 12; round++) {
            Arrays.setAll(parcels, i -> new Parcel());
            stampAll.run();
            joinAll(List.of(start(stampAll), start(stampAll)));
        }
        System.out.println("parcels: " + sum);
    }

    static void aMonitorDiesWithItsObject() throws Exception {
        Object lock = new Object();
        synchronized (lock) {
            lock.wait(1);
        }
        WeakReference<Object> weak = new WeakReference<>(lock);
        lock = null;
        collect();
        collect();
        System.out.println("an object that was waited on died: " + weak.refersTo(null));
    }

    static final CountDownLatch initializing = new CountDownLatch(1);

    static final class Slow {
        static int value;

        static {
            // Makes the reader hot, and so compiled, while only this thread may see the class.
            for (int i = 0; i < 50_000; i++) {
                value = readSlow() | 1;
            }
            initializing.countDown();
            LockSupport.parkNanos(50_000_000);
            value = 42;
        }
    }

    static int readSlow() {
        return Slow.value;
    }

    static void compiledCodeWaitsForAnInitializer() throws Exception {
        Thread initializer = start(ThreadFaults::readSlow);
        initializing.await();
        System.out.println("read during another thread's initialization: " + readSlow());
        initializer.join();
    }

    static void deadlocksAreFound() throws Exception {
        Object[] locks = {new Object(), new Object()};
        CountDownLatch holding = new CountDownLatch(2);
        System.out.println("deadlocked before: " + ManagementFactory.getThreadMXBean().findDeadlockedThreads());
        for (int i = 0; i < 2; i++) {
            int first = i;
            start(() -> {
                synchronized (locks[first]) {
                    holding.countDown();
                    holding.await();
                    synchronized (locks[1 - first]) {
                        System.out.println("took a held lock");
                    }
                }
            });
        }
        long[] found;
        while ((found = ManagementFactory.getThreadMXBean().findMonitorDeadlockedThreads()) == null) {
            Thread.sleep(1);
        }
        System.out.println("deadlocked after: " + found.length);
    }

    public static void main(String[] args) throws Exception {
        parkKeepsItsOwnPermit();
        deadThreadsLeaveTheirBiases();
        notifyIsNotLost();
        aNotifiedThreadIsBlocked();
        recursionCountsDoNotOverflow();
        lockingHashingAndMovingRace();
        aBriefSectionLeavesUnderManyLocks();
        briefSectionsLeaveByTheSide();
        aClassIsUnbiasedUnderCompiledCode();
        aMonitorDiesWithItsObject();
        compiledCodeWaitsForAnInitializer();
        deadlocksAreFound();
        loopsAndRecursionsPoll();
    }
}
