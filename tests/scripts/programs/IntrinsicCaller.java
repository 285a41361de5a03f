import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.function.Function;
import jdk.internal.misc.Unsafe;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * A generated nestmate of a method's class, whose bytecode calls the method directly. The optimizer
 * builds other nodes for constants and for known classes, so callers differ in what they show it.
 */
public final class IntrinsicCaller {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final Lookup TRUSTED = trustedLookup();
    private static final String OBJECT = "java/lang/Object";
    /** For the static initializer of the class that is being defined. */
    public static Object[] constants;

    final Function<Object[], Object> code;
    private final Class<?>[] types;
    private final boolean[] isConstant;
    private final Object[] model;

    /** The arguments that `other` shares with `model` can be constants without ruling out most calls. */
    @SuppressWarnings("unchecked")
    IntrinsicCaller(Method method, Object[] model, Object[] other, int round) throws ReflectiveOperationException {
        this.model = model;
        types = IntrinsicArguments.typesOf(method);
        isConstant = new boolean[types.length];
        for (int i = 0; i < types.length; i++) {
            isConstant[i] = round % 6 == 5 || (round % 3 == 2 && Objects.deepEquals(model[i], other[i]));
            if (round % 3 != 0 && !types[i].isPrimitive() && model[i] != null && other[i] != null
                    && model[i].getClass() == other[i].getClass()
                            && Modifier.isPublic(model[i].getClass().getModifiers())) {
                types[i] = model[i].getClass();
            }
        }
        constants = model;
        Lookup caller = TRUSTED.in(method.getDeclaringClass())
                .defineHiddenClass(generate(method), true, Lookup.ClassOption.NESTMATE);
        code = (Function<Object[], Object>) UNSAFE.allocateInstance(caller.lookupClass());
    }

    /** Puts the caller's constants in place of their equals. False if it cannot pass these arguments. */
    boolean adopt(Object[] arguments) {
        for (int i = 0; i < types.length; i++) {
            if (isConstant[i]) {
                if (!Objects.deepEquals(arguments[i], model[i])) return false;
                arguments[i] = model[i];
            } else if (!types[i].isPrimitive() && arguments[i] != null && !types[i].isInstance(arguments[i])) {
                return false;
            }
        }
        return true;
    }

    private static Lookup trustedLookup() {
        UNSAFE.ensureClassInitialized(Lookup.class);
        return (Lookup) IntrinsicCases.staticField(Lookup.class, "IMPL_LOOKUP");
    }

    private byte[] generate(Method method) {
        String name = method.getDeclaringClass().getPackageName().replace('.', '/') + "/IntrinsicCaller";
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_FINAL, name, null, OBJECT, new String[] {"java/util/function/Function"});
        MethodVisitor setUp = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        MethodVisitor call = writer.visitMethod(ACC_PUBLIC, "apply", "(L" + OBJECT + ";)L" + OBJECT + ";", null, null);
        setUp.visitFieldInsn(GETSTATIC, "IntrinsicCaller", "constants", "[L" + OBJECT + ";");
        setUp.visitVarInsn(ASTORE, 1);
        for (int i = 0; i < types.length; i++) {
            loadArgument(isConstant[i] ? setUp : call, i);
            if (!isConstant[i]) continue;
            String descriptor = types[i].descriptorString();
            writer.visitField(ACC_STATIC | ACC_FINAL, "constant" + i, descriptor, null, null);
            setUp.visitFieldInsn(PUTSTATIC, name, "constant" + i, descriptor);
            call.visitFieldInsn(GETSTATIC, name, "constant" + i, descriptor);
        }
        setUp.visitInsn(RETURN);
        setUp.visitMaxs(3, 2);
        call.visitMethodInsn(Modifier.isStatic(method.getModifiers()) ? INVOKESTATIC : INVOKEVIRTUAL,
                Type.getInternalName(method.getDeclaringClass()), method.getName(), Type.getMethodDescriptor(method),
                        false);
        Class<?> result = method.getReturnType();
        if (result == void.class) {
            call.visitInsn(ACONST_NULL);
        } else if (result.isPrimitive()) {
            call.visitMethodInsn(INVOKESTATIC, Type.getInternalName(boxOf(result)), "valueOf",
                    MethodType.methodType(boxOf(result), result).descriptorString(), false);
        }
        call.visitInsn(ARETURN);
        call.visitMaxs(2 * types.length + 2, 2);
        return writer.toByteArray();
    }

    private void loadArgument(MethodVisitor code, int index) {
        code.visitVarInsn(ALOAD, 1);
        code.visitTypeInsn(CHECKCAST, "[L" + OBJECT + ";");
        code.visitIntInsn(BIPUSH, index);
        code.visitInsn(AALOAD);
        Class<?> type = types[index];
        String box = Type.getInternalName(boxOf(type));
        code.visitTypeInsn(CHECKCAST, box);
        if (type.isPrimitive()) code.visitMethodInsn(INVOKEVIRTUAL, box, type + "Value",
                "()" + type.descriptorString(), false);
    }

    private static Class<?> boxOf(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }
}
