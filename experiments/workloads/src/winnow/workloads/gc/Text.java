package winnow.workloads.gc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Words;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * Documents that are split into words and edited. Most bytes are in strings of many sizes, and the documents that are
 * seldom edited lie among the remains of the others, which fragments a space that moves nothing.
 */
public final class Text implements Workload {
    private static final int LONGEST_PARAGRAPH = 120;
    private static final int PARAGRAPHS = 12;

    private final Words words = new Words(4_000);
    private final int documents;
    private final int edits;

    public Text(Setup setup) {
        documents = setup.pickScaled(300, 4_000, 60_000);
        edits = setup.pickScaled(6_000, 200_000, 2_000_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(documents);
        List<List<String>> library = new ArrayList<>();
        long characters = 0;
        for (int i = 0; i < documents; i++) {
            library.add(new ArrayList<>());
            for (int j = 0; j < PARAGRAPHS; j++) {
                String paragraph = words.sentence(rng, 1 + rng.below(LONGEST_PARAGRAPH));
                library.get(i).add(paragraph);
                characters += paragraph.length();
            }
        }
        for (int i = 0; i < edits; i++) {
            List<String> document = library.get(rng.skewedBelow(documents));
            String before = document.remove(rng.below(PARAGRAPHS));
            String after = edit(before, rng);
            document.add(after);
            characters += after.length() - before.length();
        }
        Digest digest = new Digest();
        for (List<String> document : library) {
            for (String paragraph : document) {
                digest.add(paragraph);
                characters -= paragraph.length();
            }
        }
        WrongResult.checkEqual("the characters not accounted for", 0, characters);
        return digest.value();
    }

    private String edit(String paragraph, Rng rng) {
        List<String> parts = new ArrayList<>(Arrays.asList(paragraph.split(" ")));
        parts.set(rng.below(parts.size()), words.word(rng));
        return String.join(" ", parts);
    }
}
