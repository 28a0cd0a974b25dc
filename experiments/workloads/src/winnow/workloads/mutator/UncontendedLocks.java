package winnow.workloads.mutator;

import winnow.workloads.Setup;
import winnow.workloads.Workload;

/** One thread takes locks that nobody else wants: synchronized methods, blocks and re-entry. */
public final class UncontendedLocks implements Workload {
    private static final class Account {
        long balance;

        synchronized void deposit(long amount) {
            balance += amount;
        }
    }

    private final Account[] accounts = new Account[16];
    private final int rounds;

    public UncontendedLocks(Setup setup) {
        rounds = setup.pick(20_000, 2_000_000, 20_000_000);
        for (int i = 0; i < accounts.length; i++) {
            accounts[i] = new Account();
        }
    }

    @Override
    public long iterate() {
        for (int round = 0; round < rounds; round++) {
            payAll(round);
        }
        long total = 0;
        for (Account account : accounts) {
            total += account.balance;
            account.balance = 0;
        }
        return total;
    }

    private void payAll(int amount) {
        for (Account account : accounts) {
            account.deposit(amount);
        }
        Account chosen = accounts[amount & (accounts.length - 1)];
        synchronized (chosen) {
            chosen.deposit(1);
        }
    }
}
