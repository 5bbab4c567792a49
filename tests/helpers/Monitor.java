/** Threads that do all their work inside one monitor. */
public final class Monitor {
    private static long state;

    private Monitor() {
    }

    private static synchronized void update() {
        for (int i = 0; i < 1_000_000; i++) {
            state = (state ^ state >>> 29) * 6364136223846793005L + 1;
        }
    }

    private static void work() {
        for (long end = System.nanoTime() + 2_000_000_000L; System.nanoTime() < end;) {
            update();
            java.util.concurrent.locks.LockSupport.parkNanos(100_000);
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
            new Thread(Monitor::work, "indexer").start();
        }
    }
}
