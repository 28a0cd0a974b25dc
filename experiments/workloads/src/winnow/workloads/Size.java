package winnow.workloads;

import java.util.Locale;

/** DaCapo's names for input sizes, in rising order. */
enum Size {
    SMALL, DEFAULT, LARGE;

    static Size parse(String name) throws UsageError {
        for (Size size : values()) {
            if (size.toString().equals(name)) {
                return size;
            }
        }
        throw new UsageError("unknown size '" + name + "': choose small, default or large");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
