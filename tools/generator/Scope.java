import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The source of one program's choices, and the variables that are visible where it is written. */
final class Scope {
    /** A loop's counter is not assignable, and has the array whose indices it runs over, if any. */
    record Variable(String name, Type type, boolean isAssignable, String indexes) {}

    /** Its parameters are those after `g` and `round`. */
    record Method(String name, List<Type> parameters) {}

    private final SplittableRandom random;
    private int names;
    final List<Variable> variables = new ArrayList<>();
    /** The program's methods that may be called from here. None calls a later one. */
    final List<Method> callableMethods = new ArrayList<>();
    /** How often the code being written may run for each call of its method. */
    int turns = 1;

    Scope(long seed) { random = new SplittableRandom(seed); }

    int below(int limit) { return random.nextInt(limit); }

    int between(int low, int high) { return random.nextInt(low, high + 1); }

    boolean oneIn(int n) { return below(n) == 0; }

    long anyLong() { return random.nextLong(); }

    <T> T pick(List<T> choices) { return choices.get(below(choices.size())); }

    String pick(String... choices) { return choices[below(choices.length)]; }

    String newName() { return "v" + names++; }

    String declare(Type type) {
        String name = newName();
        variables.add(new Variable(name, type, true, null));
        return name;
    }

    void declareCounter(String name, Type type, String indexes) {
        variables.add(new Variable(name, type, false, indexes));
    }

    void forgetFrom(int count) { variables.subList(count, variables.size()).clear(); }

    /** A variable of that type, more often a recent one. Null if there is none. */
    String find(Type type, boolean toAssign) {
        List<String> found = new ArrayList<>();
        for (Variable variable : variables) {
            if (variable.type == type && (variable.isAssignable || !toAssign)) found.add(variable.name);
        }
        if (found.isEmpty()) return null;
        return found.get(Math.max(below(found.size()), below(found.size())));
    }

    /** The innermost counter that runs over an array, or null. */
    Variable arrayCounter() {
        for (int i = variables.size() - 1; i >= 0; i--) {
            if (variables.get(i).indexes != null) return variables.get(i);
        }
        return null;
    }
}
