import java.lang.module.ResolvedModule;
import java.nio.file.spi.FileSystemProvider;
import java.security.Provider;
import java.util.ServiceLoader;
import java.util.TreeSet;

/** Prints what a program can see of the boot layer. */
public class Layer {
  public static void main(String[] args) {
    TreeSet<String> lines = new TreeSet<>();
    ModuleLayer boot = ModuleLayer.boot();
    for (ResolvedModule resolved : boot.configuration().modules()) {
      Module module = boot.findModule(resolved.name()).orElseThrow();
      ClassLoader loader = module.getClassLoader();
      lines.add(module + " of " + (loader == null ? null : loader.getName()) + " " + (module.getLayer() == boot)
          + " " + (module.getDescriptor() == resolved.reference().descriptor())
          + " " + module.canRead(Object.class.getModule())
          + " " + Object.class.getModule().isExported("jdk.internal.misc", module)
          + " " + Object.class.getModule().isOpen("java.util", module));
    }
    lines.add("base " + (boot.findModule("java.base").orElseThrow() == Object.class.getModule()));
    lines.forEach(System.out::println);
    for (Class<?> service : new Class<?>[] {FileSystemProvider.class, Provider.class}) {
      System.out.println(ServiceLoader.load(service).stream().map(found -> found.type().getName()).sorted().toList());
    }
    System.out.println(new TreeSet<>(System.getProperties().stringPropertyNames()).subSet("jdk.module", "jdk.n"));
  }
}
