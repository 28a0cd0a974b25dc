package winnow.workloads.apps;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import winnow.workloads.Resources;
import winnow.workloads.Rng;

/**
 * Input for the Java compilers: classes that call one another, made by filling {@code unit.java.template} with random
 * statements. Each class is a {@code LongUnaryOperator}, so that the compiled program can be run.
 */
final class GeneratedProgram {
    private static final int UNITS_PER_PACKAGE = 25;
    private static final int METHODS = 4;
    private static final String[] OPERATORS = {"+", "-", "*", "^", "|", "&"};
    private static final String[] VARIABLES = {"a", "b", "c", "state"};

    private final Rng rng = new Rng(1);
    private int locals;

    private GeneratedProgram() {}

    static String className(int unit) {
        return packageName(unit) + ".Unit" + unit;
    }

    private static String packageName(int unit) {
        return "generated.p" + unit / UNITS_PER_PACKAGE;
    }

    /** Writes the source files under {@code folder}, and returns their paths. */
    static List<String> write(Path folder, int units) throws IOException {
        String template = Resources.read(GeneratedProgram.class, "unit.java.template");
        GeneratedProgram generator = new GeneratedProgram();
        List<String> paths = new ArrayList<>();
        for (int unit = 0; unit < units; unit++) {
            Path file = folder.resolve(className(unit).replace('.', '/') + ".java");
            Files.createDirectories(file.getParent());
            Files.writeString(file, generator.source(template, unit));
            paths.add(file.toString());
        }
        return paths;
    }

    private String source(String template, int unit) {
        StringBuilder methods = new StringBuilder();
        for (int i = 0; i < METHODS; i++) {
            methods.append("    private long step").append(i).append("(long a, long b) {\nlong c = ").append(unit);
            methods.append(";\n").append(block(2)).append("return ").append(expression(2)).append(";\n}\n");
        }
        return template.replace("$PACKAGE", packageName(unit))
                .replace("$NAME", "Unit" + unit)
                .replace("$OTHER", className(rng.below(unit + 1)))
                .replace("$SEED", Integer.toString(rng.below(1 << 20)))
                .replace("$METHODS", methods);
    }

    private String block(int depth) {
        StringBuilder text = new StringBuilder();
        for (int count = 1 + rng.below(3); count > 0; count--) {
            text.append(statement(depth)).append('\n');
        }
        return text.toString();
    }

    private String statement(int depth) {
        String local = "v" + locals++;
        switch (depth == 0 ? 0 : rng.below(7)) {
            case 1:
                return "if (" + expression(1) + " < " + expression(1) + ") {\n" + block(depth - 1)
                        + "} else {\n" + block(depth - 1) + "}";
            case 2:
                return "for (int " + local + " = 0; " + local + " < 3; " + local + "++) {\n" + block(depth - 1) + "}";
            case 3:
                return "switch (Kind.of(" + expression(1) + ")) {\ncase LOW:\n" + block(depth - 1)
                        + "break;\ndefault:\n" + block(depth - 1) + "}";
            case 4:
                return "try {\nc /= " + expression(1) + " & 3;\n" + block(depth - 1)
                        + "} catch (ArithmeticException " + local + ") {\nc++;\n} finally {\nb ^= c;\n}";
            case 5:
                return "Pair<Long, Kind> " + local + " = Pair.of(" + expression(2) + ", Kind.of(a));\n"
                        + "history.add(" + local + ".first + " + local + ".second.ordinal());";
            default:
                return choose(VARIABLES) + " " + choose(OPERATORS) + "= " + expression(3) + ";";
        }
    }

    private String expression(int depth) {
        switch (depth == 0 ? 0 : rng.below(6)) {
            case 0:
                return choose(VARIABLES);
            case 1:
                return "Math.max(" + expression(depth - 1) + ", " + rng.below(1000) + "L)";
            case 2:
                return "Long.rotateLeft(" + expression(depth - 1) + ", " + rng.below(64) + ")";
            default:
                return "(" + expression(depth - 1) + " " + choose(OPERATORS) + " " + expression(depth - 1) + ")";
        }
    }

    private String choose(String[] choices) {
        return choices[rng.below(choices.length)];
    }
}
