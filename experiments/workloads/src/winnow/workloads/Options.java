package winnow.workloads;

/** The command line. Where DaCapo has the same option, it keeps DaCapo's spelling. */
final class Options {
    static final String USAGE = "Usage: java -jar workloads.jar [OPTION]... NAME\n"
            + "  -n K          run K iterations; all but the last are warm-up (default 1)\n"
            + "  -s SIZE       small, default or large\n"
            + "  -t N          use N threads, in a workload that has several\n"
            + "  --scale N     multiply the live data and the work of a GC kernel by N\n"
            + "  --latency     report request latency, in a workload that serves requests\n"
            + "  --rate N      as --latency, but requests arrive at N a second, and queue\n"
            + "  --requests N  serve about N requests in each iteration\n"
            + "  --expect HEX  expect this checksum in place of the recorded one\n"
            + "  -l, --list    list the workloads\n"
            + "  -h, --help    print this text";

    int iterations = 1;
    Size size = Size.DEFAULT;
    /** Zero leaves the choice to the catalog. */
    int threads;
    int scale = 1;
    boolean latency;
    /** Requests a second. Zero starts each when the one before has ended. */
    int rate;
    /** Zero leaves the number to the workload. */
    int requests;
    Long expected;
    boolean list;
    boolean help;
    String name;

    private final String[] arguments;
    private int position;

    Options(String[] arguments) throws UsageError {
        this.arguments = arguments;
        while (position < arguments.length) {
            parse(arguments[position++]);
        }
        if (name == null && !list && !help) {
            throw new UsageError("name a workload\n" + USAGE);
        }
    }

    private void parse(String argument) throws UsageError {
        switch (argument) {
            case "-n":
                iterations = positive(argument);
                break;
            case "-s":
                size = Size.parse(value(argument));
                break;
            case "-t":
                threads = positive(argument);
                break;
            case "--scale":
                scale = positive(argument);
                break;
            case "--latency":
                latency = true;
                break;
            case "--rate":
                rate = positive(argument);
                latency = true;
                break;
            case "--requests":
                requests = positive(argument);
                break;
            case "--expect":
                expected = checksum(argument);
                break;
            case "-l":
            case "--list":
                list = true;
                break;
            case "-h":
            case "--help":
                help = true;
                break;
            default:
                if (argument.startsWith("-")) {
                    throw new UsageError("unknown option '" + argument + "'\n" + USAGE);
                }
                if (name != null) {
                    throw new UsageError("one workload at a time: got '" + name + "' and '" + argument + "'");
                }
                name = argument;
        }
    }

    private String value(String option) throws UsageError {
        if (position == arguments.length) {
            throw new UsageError(option + " needs a value");
        }
        return arguments[position++];
    }

    private int positive(String option) throws UsageError {
        String text = value(option);
        UsageError refusal = new UsageError(option + " needs a positive whole number, not '" + text + "'");
        try {
            int number = Integer.parseInt(text);
            if (number <= 0) {
                throw refusal;
            }
            return number;
        } catch (NumberFormatException e) {
            throw refusal;
        }
    }

    private long checksum(String option) throws UsageError {
        String text = value(option);
        try {
            return Long.parseUnsignedLong(text, 16);
        } catch (NumberFormatException e) {
            throw new UsageError(option + " needs up to 16 hexadecimal digits, not '" + text + "'");
        }
    }
}
