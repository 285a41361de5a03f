import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reloads a plugin again and again. One listener is enough to keep each old copy loaded. */
public class LoaderLeak {
    public static class Plugin implements Runnable {
        @Override
        public void run() {}
    }

    static class PluginLoader extends ClassLoader {
        Class<?> load(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final List<Runnable> listeners = new ArrayList<>();

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Example.begin();
        byte[] bytes = LoaderLeak.class.getResourceAsStream("LoaderLeak$Plugin.class").readAllBytes();
        for (int i = 0; i < 2000; i++) {
            Class<?> plugin = new PluginLoader().load(bytes);
            listeners.add((Runnable) plugin.getConstructor().newInstance());
            if (i > 20) Example.pause(100);
        }
        Example.stay();
    }
}
