package winnow.workloads.apps;

import org.sunflow.SunflowAPI;
import org.sunflow.core.Display;
import org.sunflow.image.Color;
import org.sunflow.math.Matrix4;
import org.sunflow.math.Point3;
import org.sunflow.math.Vector3;
import org.sunflow.system.UI;
import org.sunflow.system.ui.SilentInterface;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * Sunflow ray-traces spheres and tori on its own threads. The checksum covers the image at eight bits per channel,
 * which hides the last-place differences that {@code Math} allows between VMs.
 */
public final class Sunflow implements Workload {
    private static final String[] SHADERS = {"diffuse", "shiny_diffuse", "mirror", "glass"};
    private static final String COLOR_SPACE = "sRGB linear";
    private static final int BUCKET_SIDE = 16;

    private final int threads;
    private final int side;
    private final int shapes;

    public Sunflow(Setup setup) {
        threads = setup.threads();
        side = setup.pick(16, 304, 864);
        shapes = setup.pick(16, 200, 400);
        UI.set(new SilentInterface());
    }

    @Override
    public long iterate() {
        SunflowAPI api = new SunflowAPI();
        addShapes(api);
        addLightAndCamera(api);
        api.parameter("resolutionX", side);
        api.parameter("resolutionY", side);
        api.parameter("aa.min", 1);
        api.parameter("aa.max", 1);
        api.parameter("bucket.size", BUCKET_SIDE);
        api.parameter("threads", threads);
        api.parameter("threads.lowPriority", false);
        api.parameter("gi.engine", "ambocc");
        api.parameter("gi.ambocc.samples", 8);
        api.options(SunflowAPI.DEFAULT_OPTIONS);
        Image image = new Image();
        api.render(SunflowAPI.DEFAULT_OPTIONS, image);
        WrongResult.checkEqual("the number of pixels rendered", side * side, image.pixels);
        return image.checksum;
    }

    private void addShapes(SunflowAPI api) {
        for (String shader : SHADERS) {
            api.parameter("diffuse", COLOR_SPACE, 0.7f, 0.1f * shader.length() % 1, 0.3f);
            api.shader(shader, shader);
        }
        for (String geometry : new String[] {"plane", "sphere", "torus"}) {
            api.geometry(geometry, geometry);
        }
        api.parameter("shaders", "diffuse");
        api.instance("floor", "plane");
        Rng rng = new Rng(shapes);
        for (int i = 0; i < shapes; i++) {
            Matrix4 place = Matrix4.translation(between(rng, -8, 8), between(rng, 0.5f, 3), between(rng, -8, 8));
            api.parameter("transform", place.multiply(Matrix4.scale(between(rng, 0.2f, 0.6f))));
            api.parameter("shaders", SHADERS[i % SHADERS.length]);
            api.instance("shape" + i, i % 5 == 0 ? "torus" : "sphere");
        }
    }

    private static void addLightAndCamera(SunflowAPI api) {
        api.parameter("center", new Point3(4, 14, 6));
        api.parameter("power", COLOR_SPACE, 3000, 3000, 2600);
        api.light("lamp", "point");
        api.parameter("transform", Matrix4.lookAt(new Point3(0, 9, 14), new Point3(0, 0, 0), new Vector3(0, 1, 0)));
        api.parameter("fov", 50f);
        api.camera("eye", "pinhole");
        api.parameter("camera", "eye");
        api.options(SunflowAPI.DEFAULT_OPTIONS);
    }

    private static float between(Rng rng, float low, float high) {
        return low + (high - low) * (float) rng.fraction();
    }

    /** Adds up the buckets' checksums, since buckets finish in any order. */
    private static final class Image implements Display {
        long checksum;
        int pixels;

        @Override
        public synchronized void imageUpdate(int x, int y, int width, int height, Color[] colors, float[] alpha) {
            Digest digest = new Digest().add(x).add(y);
            for (int i = 0; i < width * height; i++) {
                digest.add(colors[i].toRGB());
            }
            checksum += digest.value();
            pixels += width * height;
        }

        @Override
        public void imageBegin(int width, int height, int bucketSide) {}

        @Override
        public void imagePrepare(int x, int y, int width, int height, int thread) {}

        @Override
        public void imageFill(int x, int y, int width, int height, Color color, float alpha) {}

        @Override
        public void imageEnd() {}
    }
}
