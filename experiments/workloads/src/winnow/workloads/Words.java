package winnow.workloads;

/** Generated prose: a fixed vocabulary of lower-case words, a few of them common and most of them rare. */
public final class Words {
    private static final String CONSONANTS = "bdfgklmnprstvz";
    private static final String VOWELS = "aeiou";

    private final String[] vocabulary;

    public Words(int count) {
        vocabulary = new String[count];
        Rng rng = new Rng(count);
        for (int i = 0; i < count; i++) {
            StringBuilder word = new StringBuilder();
            for (int syllables = 2 + rng.below(3); syllables > 0; syllables--) {
                word.append(CONSONANTS.charAt(rng.below(CONSONANTS.length())));
                word.append(VOWELS.charAt(rng.below(VOWELS.length())));
            }
            vocabulary[i] = word.toString();
        }
    }

    public String word(Rng rng) {
        return vocabulary[rng.skewedBelow(rng.skewedBelow(vocabulary.length) + 1)];
    }

    public String sentence(Rng rng, int length) {
        StringBuilder text = new StringBuilder(word(rng));
        for (int i = 1; i < length; i++) {
            text.append(' ').append(word(rng));
        }
        return text.toString();
    }
}
