// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * Reads the rows of -XX:+ListIntrinsics, calls each method with seeded arguments, and prints what
 * became of each call. The output must not depend on the tier, or on whether intrinsics are used.
 *
 * <p>A round has a new caller, since a check that has failed once is left to the library's code. It
 * heats the caller up, makes ordinary calls, and then makes calls with bad arguments.
 */
public class IntrinsicProperties {
    private static final int ROUNDS = 12, WARMING_CALLS = 30, ORDINARY_CALLS = 10, HOSTILE_CALLS = 6;

    private static final PrintStream OUT =
            new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));

    public static void main(String[] args) throws Exception {
        for (String row : new String(System.in.readAllBytes()).split("\n")) {
            String[] columns = row.split(" +");
            Executable method = find(columns[2]);
            if (columns[0].equals("stub") && !Modifier.isNative(method.getModifiers())) {
                throw new AssertionError("Only a native method can have a stub: " + columns[2]);
            }
            IntrinsicCases.Case rules = IntrinsicCases.of(method);
            if (rules == null) throw new AssertionError("No case for " + columns[2]);
            SplittableRandom random = new SplittableRandom(Long.parseLong(args[0]) ^ columns[2].hashCode());
            for (int round = 0; round < ROUNDS; round++) playRound(columns[2], method, rules, round, random);
        }
        OUT.flush();
    }

    /** A signature-polymorphic method is listed without a descriptor. */
    private static Executable find(String fullName) throws ClassNotFoundException {
        int end = fullName.contains("(") ? fullName.indexOf('(') : fullName.length();
        int dot = fullName.lastIndexOf('.', end);
        Class<?> holder = Class.forName(fullName.substring(0, dot));
        String name = fullName.substring(dot + 1, end), descriptor = fullName.substring(end);
        for (Executable method : name.equals("<init>") ? holder.getDeclaredConstructors()
                : holder.getDeclaredMethods()) {
            if (method instanceof Method && !method.getName().equals(name)) continue;
            Class<?> result = method instanceof Constructor ? void.class : ((Method) method).getReturnType();
            if (descriptor.isEmpty() ? method.isVarArgs() && Modifier.isNative(method.getModifiers())
                    : MethodType.methodType(result, method.getParameterTypes()).descriptorString().equals(descriptor)) {
                return method;
            }
        }
        throw new AssertionError("No such method: " + fullName);
    }

    private static void playRound(String name, Executable method, IntrinsicCases.Case rules, int round,
            SplittableRandom random) throws ReflectiveOperationException {
        IntrinsicArguments draw = new IntrinsicArguments(method, random, round);
        Object[] other = rules.draw(draw, false), model = rules.draw(draw, round == ROUNDS - 1);
        IntrinsicCaller caller = rules.probe() != null ? null
                : new IntrinsicCaller((Method) method, model, other, round);
        Function<Object[], Object> call = caller != null ? caller.code : rules.probe();
        for (int i = 0; i < WARMING_CALLS; i++) {
            try {
                call.apply(model);
            } catch (Exception | OutOfMemoryError expected) {
                // The next call of the model shows it.
            }
        }
        List<String> outcomes = new ArrayList<>(List.of(outcome(rules, call, model)));
        for (int i = 0; i < ORDINARY_CALLS + HOSTILE_CALLS; i++) {
            Object[] arguments = rules.draw(draw, i >= ORDINARY_CALLS);
            if (caller == null || caller.adopt(arguments)) outcomes.add(outcome(rules, call, arguments));
        }
        for (String outcome : outcomes) {
            byte[] line = (name + " round " + round + ": " + outcome + "\n").getBytes();
            OUT.write(line, 0, line.length);
        }
    }

    private static String outcome(IntrinsicCases.Case rules, Function<Object[], Object> call, Object[] arguments) {
        StringBuilder text = new StringBuilder();
        try {
            describe(rules.view().apply(arguments, call.apply(arguments)), text);
        } catch (Exception | OutOfMemoryError thrown) {
            describe(arguments, text);
            text.append(" threw ").append(thrown);
        }
        return text.toString();
    }

    private static void describe(Object value, StringBuilder text) {
        if (value instanceof Object[] values) {
            text.append(values.getClass() == Object[].class ? "" : values.getClass().getName()).append('(');
            for (Object element : values) describe(element, text.append(' '));
            text.append(" )");
        } else if (value instanceof Float number) {
            text.append(Integer.toHexString(Float.floatToRawIntBits(number))).append('f');
        } else if (value instanceof Double number) {
            text.append(Long.toHexString(Double.doubleToRawLongBits(number))).append('d');
        } else if (value instanceof Character character) {
            text.append((int) character);
        } else if (value instanceof IntrinsicCases.Fields fields) {
            describe(fields.values(), text);
        } else if (value == null || value instanceof Number || value instanceof Boolean || value instanceof String
                || value instanceof Class) {
            text.append(value);
        } else if (value.getClass().isArray()) {
            text.append(value.getClass().getName()).append(Array.getLength(value)).append('#')
                    .append(Arrays.deepHashCode(new Object[] {value}));
        } else {
            text.append(value.getClass().isHidden() ? "lambda" : value.getClass().getName());
        }
    }
}
