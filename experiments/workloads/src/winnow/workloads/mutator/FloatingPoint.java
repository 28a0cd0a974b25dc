package winnow.workloads.mutator;

import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;

/**
 * Gravity, heat flow, the Mandelbrot set and a quadrature. Java defines the first three to the last bit. The
 * quadrature calls {@code Math} functions that may differ in the last place, so it is rounded.
 */
public final class FloatingPoint implements Workload {
    private static final int BODIES = 48;
    private static final int SIDE = 96;
    private static final double TIME_STEP = 0.001;

    private static final class Body {
        double x;
        double y;
        double speedX;
        double speedY;
    }

    private final int rounds;

    public FloatingPoint(Setup setup) {
        rounds = setup.pick(50, 12_000, 120_000);
    }

    @Override
    public long iterate() {
        Rng rng = new Rng(rounds);
        Body[] bodies = new Body[BODIES];
        for (int i = 0; i < BODIES; i++) {
            bodies[i] = new Body();
            bodies[i].x = rng.fraction();
            bodies[i].y = rng.fraction();
        }
        float[] plate = new float[SIDE * SIDE];
        for (int i = 0; i < plate.length; i++) {
            plate[i] = 1 + (float) rng.fraction();
        }
        Digest digest = new Digest();
        for (int round = 0; round < rounds; round++) {
            attract(bodies);
            relax(plate);
            digest.add(Double.doubleToLongBits(bodies[round % BODIES].x));
            digest.add(Float.floatToIntBits(plate[round % plate.length]));
            digest.add(mandelbrotRow(rng.fraction())).add(Math.round(1000 * integrate(1 + rng.fraction())));
        }
        return digest.value();
    }

    private static void attract(Body[] bodies) {
        for (Body body : bodies) {
            for (Body other : bodies) {
                double dx = other.x - body.x;
                double dy = other.y - body.y;
                double softened = dx * dx + dy * dy + 0.01;
                double pull = TIME_STEP / (softened * Math.sqrt(softened));
                body.speedX += dx * pull;
                body.speedY += dy * pull;
            }
        }
        for (Body body : bodies) {
            body.x += TIME_STEP * body.speedX;
            body.y += TIME_STEP * body.speedY;
        }
    }

    private static void relax(float[] plate) {
        for (int i = SIDE; i < plate.length - SIDE; i++) {
            plate[i] = 0.25f * (plate[i - 1] + plate[i + 1] + plate[i - SIDE] + plate[i + SIDE]);
        }
    }

    private static int mandelbrotRow(double imaginary) {
        int total = 0;
        for (double real = -2; real < 0.5; real += 0.01) {
            double x = 0;
            double y = 0;
            for (int i = 0; i < 100 && x * x + y * y < 4; i++) {
                double nextX = x * x - y * y + real;
                y = 2 * x * y + imaginary;
                x = nextX;
                total++;
            }
        }
        return total;
    }

    private static double integrate(double frequency) {
        double sum = 0;
        for (double x = 0.01; x < 2; x += 0.01) {
            sum += Math.sin(frequency * x) * Math.exp(-x) + Math.log(x) * Math.pow(x, frequency);
        }
        return sum * 0.01;
    }
}
