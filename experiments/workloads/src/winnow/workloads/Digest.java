package winnow.workloads;

/** An order-sensitive 64-bit checksum. It detects accidents, not tampering. */
public final class Digest {
    private static final long MULTIPLIER = 0x100000001b3L;

    private long state = 1;

    public Digest add(long value) {
        state = Long.rotateLeft(state ^ value, 23) * MULTIPLIER + 1;
        return this;
    }

    public Digest add(byte[] bytes) {
        for (byte value : bytes) {
            add(value);
        }
        return add(bytes.length);
    }

    public Digest add(CharSequence text) {
        for (int i = 0; i < text.length(); i++) {
            add(text.charAt(i));
        }
        return add(text.length());
    }

    public long value() {
        return Rng.mix(state);
    }
}
