package winnow.workloads.mutator;

import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;

/** Two threads take strict turns through {@code wait} and {@code notify}. */
public final class HandOff implements Workload {
    private static final class Table {
        int turn;
        long rally;

        synchronized void play(int player) throws InterruptedException {
            while (turn != player) {
                wait();
            }
            rally = 31 * rally + player + 1;
            turn = 1 - player;
            notify();
        }
    }

    private final int turns;

    public HandOff(Setup setup) {
        turns = setup.pick(1_000, 50_000, 500_000);
    }

    @Override
    public long iterate() throws Exception {
        Table table = new Table();
        Shards.run(2, 2, player -> {
            for (int i = 0; i < turns; i++) {
                table.play(player);
            }
            return 0;
        });
        return table.rally;
    }
}
