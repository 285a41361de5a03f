import static org.objectweb.asm.Opcodes.*;

/** What JVMS 5.3 refuses when a class is loaded. */
public class ClassDerivation {
    public static void main(String[] args) {
        Forge forge = new Forge();
        forge.add(Forge.INTERFACE, "p/Face", Forge.OBJECT);
        forge.add(ACC_PUBLIC | ACC_FINAL, "p/Final", Forge.OBJECT);
        forge.add("p/Base", Forge.OBJECT).teller(ACC_PUBLIC | ACC_FINAL, "fixed")
                .teller(ACC_FINAL, "local");
        forge.add(ACC_ABSTRACT, "p/Secret", Forge.OBJECT);
        forge.add(ACC_INTERFACE | ACC_ABSTRACT, "p/SecretFace", Forge.OBJECT);
        Forge.Draft sealed = forge.add("p/Sealed", Forge.OBJECT);
        sealed.visitPermittedSubclass("q/Permitted");
        sealed.visitPermittedSubclass("q/PermittedButHidden");
        forge.add(Forge.INTERFACE, "p/SealedFace", Forge.OBJECT).visitPermittedSubclass("p/None");

        forge.add("q/ExtendsInterface", "p/Face");
        forge.add("q/ImplementsClass", Forge.OBJECT, "p/Base");
        forge.add("q/ExtendsFinal", "p/Final");
        forge.add("q/OverridesFinal", "p/Base").teller(ACC_PUBLIC, "fixed");
        forge.add("q/ShadowsFinal", "p/Base").teller(ACC_PUBLIC, "local")
                .teller(ACC_PRIVATE, "fixed");
        forge.add("q/ExtendsSecret", "p/Secret");
        forge.add("q/ImplementsSecret", Forge.OBJECT, "p/SecretFace");
        forge.add("q/ExtendsUnexported", "sun/nio/ch/NativeThread");
        forge.add("q/ImplementsUnexported", Forge.OBJECT, "sun/nio/ch/DirectBuffer");
        forge.add("q/ExtendsAccessor", "jdk/internal/reflect/MagicAccessorImpl");
        forge.add("q/Permitted", "p/Sealed");
        forge.add(0, "q/PermittedButHidden", "p/Sealed");
        forge.add("q/Unlisted", "p/Sealed");
        forge.add("q/ImplementsSealed", Forge.OBJECT, "p/SealedFace");
        forge.add(Forge.INTERFACE, "q/ExtendsSealedFace", Forge.OBJECT, "p/SealedFace");
        forge.add("q/ExtendsMissing", "p/Missing");
        forge.add("q/Itself", "q/Itself");
        forge.add("q/Hen", "q/Egg");
        forge.add("q/Egg", "q/Hen");
        for (String name : ("ExtendsInterface ImplementsClass ExtendsFinal OverridesFinal "
                + "ShadowsFinal ExtendsSecret ImplementsSecret ExtendsUnexported "
                + "ImplementsUnexported ExtendsAccessor Permitted PermittedButHidden Unlisted "
                + "ImplementsSealed ExtendsSealedFace ExtendsMissing Itself Hen").split(" ")) {
            Forge.show(name, () -> forge.loadClass("q." + name));
        }

        Forge.Draft twice = forge.add("p/Twice", Forge.OBJECT);
        Forge.show("wrong name", () -> forge.define("p.Other", twice));
        Forge.show("no name", () -> forge.define(null, twice));
        Forge.show("duplicate", () -> forge.define("p.Twice", twice));
        Forge.show("prohibited", () -> forge.define(null, forge.add("java/p/A", Forge.OBJECT)));

        ClassLoader liar = new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) {
                return name.equals("Nothing") ? null : String.class;
            }
        };
        for (String name : "Nothing Another [LNothing; [[I [V [L; [ [Q [Ljava.lang.String;".split(" ")) {
            Forge.show(name, () -> Class.forName(name, false, liar));
        }
    }
}
