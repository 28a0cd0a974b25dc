import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Readability and exports, as the VM enforces them on bytecode (JVMS 5.3.6, 5.4.4). */
public class Modules {
  static ModuleLayer.Controller layer(ClassLoader loader, ModuleDescriptor... descriptors) {
    Set<ModuleReference> all = Arrays.stream(descriptors).map(descriptor -> new ModuleReference(descriptor, null) {
      @Override
      public ModuleReader open() {
        throw new UnsupportedOperationException();
      }
    }).collect(Collectors.toSet());
    ModuleFinder finder = new ModuleFinder() {
      @Override
      public Optional<ModuleReference> find(String name) {
        return all.stream().filter(module -> module.descriptor().name().equals(name)).findFirst();
      }

      @Override
      public Set<ModuleReference> findAll() {
        return all;
      }
    };
    Configuration configuration = ModuleLayer.boot().configuration()
        .resolve(finder, ModuleFinder.of(), Arrays.stream(descriptors).map(ModuleDescriptor::name).toList());
    return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
  }

  static final Forge forge = new Forge();
  static int users;

  /** A fresh class each time, since a failed reference stays failed. */
  static void use(String from, String target) {
    String name = from + "/User" + users++;
    forge.add("public class " + name, "public static run ()Ljava/lang/Object;: class " + target + "; areturn");
    Forge.show(from + " uses " + target, () -> forge.call(name.replace('/', '.'), "run"));
  }

  public static void main(String[] args) throws Exception {
    for (String name : List.of("api/A", "friends/F", "inner/I", "loose/L", "wide/W")) forge.add("public class " + name);
    forge.add("class api/Private");
    ModuleLayer.Controller controller = layer(forge,
        ModuleDescriptor.newModule("library").version("1.2").exports("api").exports("friends", Set.of("client"))
            .packages(Set.of("inner")).build(),
        ModuleDescriptor.newOpenModule("open").packages(Set.of("wide")).build(),
        ModuleDescriptor.newModule("client").requires("library").requires("open").exports("client").build(),
        ModuleDescriptor.newModule("stranger").exports("stranger").build());
    Module library = controller.layer().findModule("library").orElseThrow();
    Module stranger = controller.layer().findModule("stranger").orElseThrow();
    System.out.println(forge.loadClass("api.A").getModule() + " " + forge.loadClass("loose.L").getModule().isNamed());

    for (String from : List.of("client", "stranger", "unnamed")) {
      for (String target :
          List.of("api/A", "api/Private", "friends/F", "inner/I", "wide/W", "loose/L", "java/sql/Date")) {
        use(from, target);
      }
    }
    controller.addReads(stranger, library).addReads(stranger, forge.getUnnamedModule());
    controller.addExports(library, "inner", stranger).addExports(library, "friends", forge.getUnnamedModule());
    for (String target : List.of("api/A", "friends/F", "inner/I", "loose/L")) use("stranger", target);
    use("unnamed", "friends/F");

    Forge.show("same module again", () -> layer(forge, ModuleDescriptor.newModule("library").build()));
    Forge.show("same package again", () -> layer(forge, ModuleDescriptor.newModule("other").exports("api").build()));
    Forge.show("package in use", () -> layer(forge, ModuleDescriptor.newModule("late").exports("loose").build()));
  }
}
