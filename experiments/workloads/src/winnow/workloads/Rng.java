package winnow.workloads;

/** SplitMix64 (Steele, Lea and Flood, OOPSLA 2014): the same sequence on every JDK, with no allocation or atomics. */
public final class Rng {
    private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

    private long state;

    public Rng(long seed) {
        state = mix(seed);
    }

    /** Scrambles a value, so that neighbouring inputs give unrelated outputs. */
    public static long mix(long value) {
        long bits = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }

    public long next() {
        state += GOLDEN_GAMMA;
        return mix(state);
    }

    /** Uniform in [0, bound). */
    public int below(int bound) {
        return (int) (((next() >>> 32) * bound) >>> 32);
    }

    /** In [0, bound), favouring small values, as the popularity of keys and words does. */
    public int skewedBelow(int bound) {
        return below(below(bound) + 1);
    }

    /** Uniform in [0, 1). */
    public double fraction() {
        return (next() >>> 11) * 0x1.0p-53;
    }
}
