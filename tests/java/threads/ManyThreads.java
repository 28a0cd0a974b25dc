// stress: 4m
import java.lang.ref.WeakReference;

/** 5,000 threads live through a collection, each with a lock of its own, and all waiting on a shared one. */
public class ManyThreads extends Thread {
    static final int COUNT = 5_000;
    static final Object gate = new Object();
    static final Object arrivals = new Object();
    static int arrived;
    static boolean open;
    static long sum;

    final int number;

    ManyThreads(int number) {
        super(null, null, "thread " + number, 256 << 10);
        this.number = number;
    }

    @Override
    public void run() {
        int[] own = {number};
        synchronized (own) {
            synchronized (gate) {
                synchronized (arrivals) {
                    if (++arrived == COUNT) {
                        arrivals.notify();
                    }
                }
                try {
                    while (!open) {
                        gate.wait();
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                sum += Thread.holdsLock(own) ? own[0] : 0;
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[COUNT];
        for (int i = 0; i < COUNT; i++) {
            threads[i] = new ManyThreads(i);
            threads[i].start();
        }
        synchronized (arrivals) {
            while (arrived < COUNT) {
                arrivals.wait();
            }
        }
        WeakReference<Object> witness = new WeakReference<>(new Object());
        System.gc();
        System.out.println("collected " + witness.refersTo(null) + " with " + Thread.activeCount() + " threads");
        synchronized (gate) {
            open = true;
            gate.notifyAll();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("sum " + sum);
    }
}
