package winnow.workloads.apps;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.h2.Driver;
import winnow.workloads.Digest;
import winnow.workloads.RequestLog;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * A bank in the H2 database, in memory. Clients on several threads move money between shared accounts and roll some
 * transfers back. Transfers commute, so the final balances do not depend on their order.
 */
public final class H2 implements Workload, Shards.Task {
    private static final String URL = "jdbc:h2:mem:bank;LOCK_TIMEOUT=600000";
    private static final int CLIENTS = 64;
    private static final int BRANCHES = 16;
    private static final long OPENING_BALANCE = 1000;
    private static final int ROLL_BACK_ONE_IN = 16;
    private static final int STATEMENT_ONE_IN = 4;

    private final int threads;
    private final int accounts;
    private final int transfersPerClient;
    private final RequestLog log;

    public H2(Setup setup) {
        threads = setup.threads();
        accounts = setup.pick(200, 10_000, 100_000);
        transfersPerClient = setup.requestsPerClient(CLIENTS, setup.pick(4, 1_000, 8_000));
        log = setup.requestLog(CLIENTS * transfersPerClient);
    }

    @Override
    public long iterate() throws Exception {
        // The database lives until its last connection closes.
        try (Connection owner = connect()) {
            createTables(owner);
            long moved = Shards.run(threads, CLIENTS, this);
            return audit(owner, moved);
        }
    }

    private static Connection connect() throws SQLException {
        return Driver.load().connect(URL, new Properties());
    }

    private void createTables(Connection connection) throws SQLException {
        try (Statement sql = connection.createStatement()) {
            sql.execute("CREATE TABLE account(id INT PRIMARY KEY, branch INT, holder VARCHAR(40), balance BIGINT)");
            sql.execute("CREATE TABLE transfer(id INT PRIMARY KEY, payer INT, payee INT, amount BIGINT)");
            sql.execute("CREATE INDEX by_payer ON transfer(payer)");
        }
        try (PreparedStatement open = connection.prepareStatement("INSERT INTO account VALUES(?, ?, ?, ?)")) {
            for (int id = 0; id < accounts; id++) {
                bind(open, id, id % BRANCHES, "holder " + id, OPENING_BALANCE).executeUpdate();
            }
        }
    }

    /** Runs one client, and returns the money that it moved. */
    @Override
    public long runShard(int client) throws SQLException {
        Rng rng = new Rng(client);
        long moved = 0;
        try (Connection connection = connect();
                PreparedStatement adjust = connection.prepareStatement(
                        "UPDATE account SET balance = balance + ? WHERE id = ?");
                PreparedStatement enter = connection.prepareStatement("INSERT INTO transfer VALUES(?, ?, ?, ?)");
                PreparedStatement spent = connection.prepareStatement(
                        "SELECT SUM(amount) FROM transfer JOIN account ON payee = account.id WHERE payer = ?")) {
            connection.setAutoCommit(false);
            for (int id = client * transfersPerClient; id < (client + 1) * transfersPerClient; id++) {
                log.start(id);
                int payer = rng.below(accounts);
                int payee = rng.skewedBelow(accounts);
                long amount = 1 + rng.below(100);
                // Locking the lower account first rules out deadlock.
                long toLower = payer < payee ? -amount : amount;
                bind(adjust, toLower, Math.min(payer, payee)).executeUpdate();
                bind(adjust, -toLower, Math.max(payer, payee)).executeUpdate();
                bind(enter, id, payer, payee, amount).executeUpdate();
                if (id % STATEMENT_ONE_IN == 0 && number(bind(spent, payer)) < amount) {
                    throw new WrongResult("a transaction does not see its own transfer");
                }
                if (rng.below(ROLL_BACK_ONE_IN) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                    moved += amount;
                }
                log.end(id);
            }
        }
        return moved;
    }

    private long audit(Connection connection, long moved) throws SQLException {
        WrongResult.checkEqual("the money in the bank", accounts * OPENING_BALANCE,
                number(connection.prepareStatement("SELECT SUM(balance) FROM account")));
        WrongResult.checkEqual("the money moved", moved,
                number(connection.prepareStatement("SELECT SUM(amount) FROM transfer")));
        Digest digest = new Digest().add(moved);
        try (Statement sql = connection.createStatement();
                ResultSet rows = sql.executeQuery("SELECT holder, balance FROM account ORDER BY branch, id")) {
            while (rows.next()) {
                digest.add(rows.getString(1)).add(rows.getLong(2));
            }
        }
        return digest.value();
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    private static long number(PreparedStatement query) throws SQLException {
        try (ResultSet rows = query.executeQuery()) {
            rows.next();
            return rows.getLong(1);
        }
    }
}
