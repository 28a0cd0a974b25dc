package winnow.workloads;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/** The tables {@code catalog.txt} and {@code recorded.txt}, whose opening comments describe their columns. */
final class Catalog {
    private Catalog() {}

    /** One row of {@code catalog.txt}. */
    static final class Entry {
        final String name;
        final String group;
        final String className;
        /** Zero if the number of threads is not ours to choose. */
        final int threads;
        final boolean servesRequests;
        final List<String> jars;

        Entry(List<String> row) {
            name = row.get(0);
            group = row.get(1);
            className = Catalog.class.getPackageName() + "." + group + "." + row.get(2);
            threads = row.get(3).equals("-") ? 0 : Integer.parseInt(row.get(3));
            servesRequests = row.get(4).equals("yes");
            jars = row.subList(5, row.size());
        }
    }

    static Entry find(String name) throws IOException, UsageError {
        for (List<String> row : rows("catalog.txt")) {
            if (row.get(0).equals(name)) {
                return new Entry(row);
            }
        }
        throw new UsageError("unknown workload '" + name + "'; there are:" + listing());
    }

    /** The workloads' names, a group to a line, each line preceded by a line break. */
    static String listing() throws IOException {
        StringBuilder text = new StringBuilder();
        String group = "";
        for (List<String> row : rows("catalog.txt")) {
            Entry entry = new Entry(row);
            if (!entry.group.equals(group)) {
                group = entry.group;
                text.append("\n  ").append(group).append(':');
            }
            text.append(' ').append(entry.name);
        }
        return text.toString();
    }

    static long recordedChecksum(String name, Size size) throws IOException, UsageError {
        for (List<String> row : rows("recorded.txt")) {
            if (row.get(0).equals(name) && row.get(1).equals(size.toString())) {
                return Long.parseUnsignedLong(row.get(2), 16);
            }
        }
        throw new UsageError("recorded.txt has no checksum for " + name + " " + size + "; give one with --expect");
    }

    /** Splits a table into rows of words. An indented line continues the row above. */
    private static List<List<String>> rows(String table) throws IOException {
        List<List<String>> rows = new ArrayList<>();
        StringTokenizer lines = new StringTokenizer(Resources.read(Catalog.class, table), "\r\n");
        while (lines.hasMoreTokens()) {
            String line = lines.nextToken();
            if (line.startsWith("#")) {
                continue;
            }
            if (!line.startsWith(" ")) {
                rows.add(new ArrayList<>());
            }
            for (StringTokenizer words = new StringTokenizer(line); words.hasMoreTokens();) {
                rows.get(rows.size() - 1).add(words.nextToken());
            }
        }
        return rows;
    }
}
