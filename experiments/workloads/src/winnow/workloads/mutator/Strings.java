package winnow.workloads.mutator;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Words;
import winnow.workloads.Workload;

/** Building, concatenating, searching, comparing, encoding and matching strings, both Latin-1 and UTF-16. */
public final class Strings implements Workload {
    private static final Pattern ASSIGNMENT = Pattern.compile("([a-z]+)=(\\d+)");

    private final Words words = new Words(3_000);
    private final int rounds;

    public Strings(Setup setup) {
        rounds = setup.pick(500, 80_000, 800_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(rounds);
        Digest digest = new Digest();
        for (int round = 0; round < rounds; round++) {
            String text = words.sentence(rng, 40);
            if (round % 4 == 0) {
                text = text.replace('o', '\u03c9');
            }
            digest.add(text.indexOf(words.word(rng))).add(text.lastIndexOf('z'));
            digest.add(text.toUpperCase(Locale.ROOT).hashCode());
            byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
            digest.add(new String(encoded, StandardCharsets.UTF_8).equals(text) ? encoded.length : -1);
            String[] parts = text.split(" ");
            Arrays.sort(parts);
            digest.add(String.join("-", parts).hashCode());
            digest.add(sumOfAssignments(parts[0] + "=" + round + "; " + parts[1] + '=' + rng.below(1000) + ";"));
        }
        return digest.value();
    }

    private static long sumOfAssignments(String line) {
        long sum = 0;
        for (Matcher matcher = ASSIGNMENT.matcher(line); matcher.find();) {
            sum += matcher.group(1).length() + Integer.parseInt(matcher.group(2));
        }
        return sum;
    }
}
