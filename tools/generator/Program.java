import java.util.ArrayList;
import java.util.List;

/** Writes the program of one seed: a class of a few methods that always end. */
final class Program {
    private static final int MAX_TURNS = 150;
    private static final List<Type> USUAL_PARAMETERS = List.of(Type.INT, Type.LONG, Type.DOUBLE, Type.CELL, Type.INTS);

    private final Scope scope;
    private final Expressions expressions;
    private final Vectors vectors;  // Null in most programs.
    private final StringBuilder text = new StringBuilder();
    private final List<String> loopLabels = new ArrayList<>();
    private int indent;
    private int statementsLeft;
    private boolean hasHierarchy;
    // Programs differ in what they are mostly made of, so that each pass gets dense cases.
    private final int objectWeight, loopWeight;

    static String source(long seed) { return new Program(seed).write(seed); }

    /** Such seeds lie together, since a process takes seconds to load and optimize the API's own code. */
    static boolean usesVectors(long seed) { return seed % 10_000 >= 9_500; }

    private Program(long seed) {
        scope = new Scope(seed);
        expressions = new Expressions(scope);
        vectors = usesVectors(seed) ? new Vectors(scope, expressions) : null;
        objectWeight = scope.pick(List.of(1, 4, 14));
        loopWeight = scope.pick(List.of(1, 3, 6));
    }

    private String write(long seed) {
        if (vectors != null) {
            line("import static jdk.incubator.vector.VectorOperators.*;");
            line("import jdk.incubator.vector.*;");
        }
        open("public class P" + seed + " implements Support.Subject");
        line("static int counter;");
        if (vectors != null) vectors.members().forEach(this::line);
        hasHierarchy = scope.oneIn(6);
        if (hasHierarchy) hierarchy();
        int methods = scope.between(1, 3);
        for (int i = 0; i < methods; i++) method(i);
        open("public long run(Globals g, int round, int i, long l, double d)");
        Scope.Method last = scope.callableMethods.get(methods - 1);
        StringBuilder call = new StringBuilder(last.name() + "(g, round, i, l, d, g.aCell, g.aInts");
        for (int i = USUAL_PARAMETERS.size(); i < last.parameters().size(); i++) {
            Type type = last.parameters().get(i);
            call.append(type.isNumber() ? ", (" + type.source + ") (i + " + i + ")" : ", g." + type.field());
        }
        line("return " + call + ") + counter" + (vectors != null ? " + " + vectors.digest() : "") + ";");
        close();
        close();
        return text.toString();
    }

    /** A subclass that is loaded while optimized code, which has assumed that there is none, runs. */
    private void hierarchy() {
        line("static class Early { int get(int x) { return x + 1; } }");
        line("public static class Late extends Early { int get(int x) { return x * 3; } }");
        line("static Early strategy = new Early();");
    }

    private void useHierarchy() {
        if (scope.oneIn(2)) line("strategy = Support.loadLate(round, strategy);");
        observe("strategy.get(" + expressions.of(Type.INT, 1) + ")");
    }

    private void method(int number) {
        scope.forgetFrom(0);
        statementsLeft = scope.between(3, 22);
        List<Type> types = new ArrayList<>(USUAL_PARAMETERS);
        if (scope.oneIn(5)) addParameters(types);
        StringBuilder parameters = new StringBuilder("Globals g, int round");
        for (Type type : types) parameters.append(", " + type.source + " " + scope.declare(type));
        String name = "m" + number + (scope.oneIn(4) ? "Apart" : "");
        open((scope.oneIn(12) ? "synchronized " : "") + "static long " + name + "(" + parameters + ")");
        line("long sum = 0;");
        for (int i = scope.between(1, 4); i > 0; i--) declaration(anyType());
        // Without a call, an earlier method would be written for nothing.
        int callAt = number > 0 ? scope.below(statementsLeft) : Integer.MIN_VALUE;
        while (statementsLeft > 0) {
            statement();
            if (statementsLeft > callAt) continue;
            observe(expressions.callOf(scope.callableMethods.get(number - 1), 1));
            callAt = Integer.MIN_VALUE;
        }
        observeFrom(0);
        line("return sum;");
        close();
        scope.callableMethods.add(new Scope.Method(name, types));
    }

    /** Often more than there are registers for, of the integers' or of the reals'. */
    private void addParameters(List<Type> types) {
        List<Type> kinds = scope.pick(List.of(Type.NUMBERS, List.of(Type.FLOAT, Type.DOUBLE),
                List.of(Type.INT, Type.LONG, Type.DOUBLE, Type.CELL, Type.OBJECT)));
        for (int i = scope.between(1, 18); i > 0; i--) types.add(scope.pick(kinds));
    }

    private void line(String line) { text.append("  ".repeat(indent)).append(line).append('\n'); }

    private void open(String head) {
        line(head + " {");
        indent++;
    }

    private void close() { close(""); }

    private void close(String tail) {
        indent--;
        line("}" + tail);
    }

    private void reopen(String head) {
        close(" " + head + " {");
        indent++;
    }

    private Type anyType() {
        if (scope.below(objectWeight + 4) >= 4) return scope.pick(Type.REFERENCES);
        return scope.oneIn(3) ? scope.pick(Type.STORED_NUMBERS).array() : scope.pick(Type.NUMBERS);
    }

    private void block() {
        int outer = scope.variables.size();
        for (int i = scope.between(1, 3); i > 0; i--) statement();
        observeFrom(outer);
        scope.forgetFrom(outer);
    }

    /** Makes the result depend on most variables, without letting any object escape. */
    private void observeFrom(int first) {
        for (Scope.Variable variable : scope.variables.subList(first, scope.variables.size())) {
            if (scope.oneIn(5)) continue;
            String name = variable.name();
            observe(switch (variable.type()) {
                case CELL -> name + scope.pick(".aInt", ".digest()");
                case PAIR -> name + ".first() + Support.bits(" + name + ".second())";
                case SHAPE -> name + ".side";
                case OBJECT -> "Support.describe(" + name + ")";
                case CELLS -> "Support.describe(" + name + "[0])";
                case VECTOR, MASK -> vectors.observation(variable.type(), name);
                case FLOAT, DOUBLE -> "Support.bits(" + name + ")";
                case FLOATS, DOUBLES -> "Support.bits(" + name + "[1])";
                default -> variable.type().element != null ? name + scope.pick("[0]", "[1]") : name;
            });
        }
    }

    private void observe(String value) { line("sum = sum * 31 + " + value + ";"); }

    private void statement() {
        boolean mayNest = --statementsLeft > 0 && indent < 7;
        if (hasHierarchy && scope.oneIn(4)) useHierarchy();
        if (vectors != null && scope.turns <= 15 && scope.oneIn(2)) line(vectors.statement());
        int choice = scope.below(16 + objectWeight + loopWeight);
        if (choice >= 16 + objectWeight) {
            if (mayNest && scope.turns * 4 <= MAX_TURNS) loop();
            else assignment();
        } else if (choice >= 16) {
            objectStatement(mayNest);
        } else {
            switch (mayNest ? choice : choice % 9) {
                case 0, 1 -> declaration(anyType());
                case 2, 3, 4 -> assignment();
                case 5, 6 -> store();
                case 7 -> observe(expressions.of(scope.oneIn(2) ? Type.INT : Type.LONG));
                case 8 -> jump();
                case 9, 10, 11, 12 -> conditional();
                case 13 -> selection();
                default -> attempt();
            }
        }
    }

    private void declaration(Type type) {
        String value = type.isNumber() ? expressions.of(type) : expressions.allocation(type, scope.below(3));
        line(type.source + " " + scope.declare(type) + " = " + value + ";");
    }

    private String assigning(Type type) {
        if (type.isFloating()) return scope.pick(" = ", " += ", " -= ", " *= ");
        return type.isNumber() ? scope.pick(" = ", " = ", " += ", " -= ", " ^= ", " *= ") : " = ";
    }

    private void assignment() { assign(scope.pick(Type.NUMBERS)); }

    private void assign(Type type) {
        String name = scope.find(type, true);
        if (name == null) declaration(type);
        else line(name + assigning(type) + expressions.of(type) + ";");
    }

    private void store() {
        Type type = scope.pick(Type.STORED_NUMBERS);
        if (scope.oneIn(4)) bulkOperation(type);
        else line(expressions.place(type, 1) + assigning(type) + expressions.of(type) + ";");
    }

    private void bulkOperation(Type type) {
        String first = expressions.named(type.array()), second = expressions.named(type.array());
        String count = "Math.min(" + first + ".length, " + second + ".length) - 1";
        switch (scope.below(6)) {
            case 0, 1 -> copy(first, second);
            case 4 -> copy(expressions.named(Type.CELLS), expressions.named(Type.CELLS));
            case 2 -> line("java.util.Arrays.fill(" + first + ", 1, " + count + ", " + expressions.of(type, 1) + ");");
            case 3 -> observe("java.util.Arrays.mismatch(" + first + ", " + second + ")");
            default -> observe("java.util.Arrays.hashCode(java.util.Arrays.copyOf(" + first + ", round & 7))");
        }
    }

    /** Lengths vary from call to call, and some copies go out of bounds late in the run. */
    private void copy(String from, String to) {
        String count = "Math.min(" + from + ".length, " + to + ".length) - 1";
        line("System.arraycopy(" + from + scope.pick(", 0, ", ", 1, ", ", 1, ", ", 1 - round / 28, ") + to
                + scope.pick(", 0, ", ", 1, ", ", round / 27, ")
                + scope.pick("1", count, "Math.min(" + count + ", round)", "round % (" + count + " + 1)") + ");");
    }

    private void objectStatement(boolean mayNest) {
        Type type = scope.pick(Type.REFERENCES);
        String cell = expressions.named(Type.CELL);
        switch (scope.below(mayNest ? 14 : 12)) {
            case 0, 1 -> declaration(type);
            case 2, 3, 4 -> assign(type);
            case 5 -> line(cell + ".aCell = " + (scope.oneIn(6) ? "null" : expressions.of(Type.CELL)) + ";");
            case 6 -> line(cell + ".aObject = " + expressions.of(Type.OBJECT) + ";");
            case 7 -> line(expressions.named(Type.CELLS) + scope.pick("[0] = ", "[1] = ") + cell + ";");
            case 8 -> line(cell + scope.pick(".aInt++;", ".aLong += sum;", ".flag ^= true;", ".shared = round;"));
            case 9, 10 -> line("if (" + expressions.condition(0) + ") g."
                    + (scope.oneIn(2) ? type : Type.OBJECT).field() + " = " + expressions.named(type) + ";");
            case 11 -> swap(type);
            default -> {
                open("synchronized (" + expressions.of(Type.CELL, scope.below(2)) + ")");
                block();
                close();
            }
        }
    }

    private void swap(Type type) {
        String first = scope.find(type, true), second = scope.find(type, true);
        if (first == null) return;
        line(type.source + " " + scope.declare(type) + " = " + first + ";");
        line(first + " = " + second + ";");
        line(second + " = " + scope.variables.get(scope.variables.size() - 1).name() + ";");
    }

    private void jump() {
        if (!loopLabels.isEmpty() && !scope.oneIn(4)) {
            line("if (" + expressions.condition(1) + ") " + scope.pick("break ", "continue ")
                    + scope.pick(loopLabels) + ";");
            return;
        }
        String when = scope.oneIn(2) ? expressions.rarely() : "(round % 7 == " + scope.below(7) + ")";
        line("if " + when + " " + scope.pick("return sum + " + expressions.of(Type.LONG, 1),
                "throw new Failure(" + expressions.named(Type.CELL) + ")") + ";");
    }

    private void conditional() {
        open("if (" + expressions.condition(scope.below(3)) + ")");
        block();
        if (scope.oneIn(2)) {
            reopen("else");
            block();
        }
        close();
    }

    private void selection() {
        int stride = scope.pick(List.of(1, 1, 2, 1000));
        int first = scope.oneIn(8) ? Integer.MAX_VALUE - 2 : scope.between(-2, 2);
        String key = scope.oneIn(4) ? "round / 9" : "(" + expressions.of(Type.INT, 1) + " & 7)";
        open("switch (" + key + " * " + stride + " + " + first + ")");
        for (int i = 0, cases = scope.between(2, 5); i <= cases; i++) {
            open(i == cases ? "default:" : "case " + (first + i * stride) + ":");
            if (scope.oneIn(2)) block();
            else observe("" + i);
            close(scope.oneIn(4) ? "" : " break;");
        }
        close();
    }

    private void attempt() {
        open("try");
        block();
        if (scope.oneIn(2)) line(risk() + ";");
        boolean catches = !scope.oneIn(5);
        if (catches) {
            String name = scope.newName();
            reopen("catch (" + scope.pick("RuntimeException", "RuntimeException", "Failure",
                    "ArithmeticException | IndexOutOfBoundsException") + " " + name + ")");
            useCaught(name);
            if (scope.oneIn(2)) block();
        }
        if (!catches || scope.oneIn(5)) {
            reopen("finally");
            block();
        }
        close();
    }

    /** The trace and the message are put off, and each of these needs them at another time, or never. */
    private void useCaught(String name) {
        switch (scope.below(scope.turns <= 8 ? 8 : 4)) {
            case 0 -> line("if " + expressions.rarely() + " g.thrown = " + name + ";");
            case 4 -> line("g.thrown = " + name + ";");
            case 5 -> line("if (" + expressions.condition(0) + ") throw " + name + ";");
            case 6 -> observe("Support.describeMessage(" + name + ")");
            case 7 -> line("if (round % 8 == 5) sum += Support.describeTrace(" + name + ");");
            default -> {}
        }
        observe("Support.describeThrown(" + name + ")");
    }

    private String risk() {
        String small = "(" + expressions.named(Type.INT) + " & 7)";
        return switch (scope.below(7)) {
            case 0 -> "sum /= " + small;
            case 1 -> "sum += " + expressions.named(Type.INTS) + "[" + small + " - 1]";
            case 2 -> "sum += " + expressions.named(Type.CELL) + ".aCell.aInt";
            case 3 -> "sum += ((Cell) " + expressions.named(Type.OBJECT) + ").aInt";
            case 4 -> "sum += new long[" + small + " - 1].length";
            case 5 -> "((Object[]) " + expressions.named(Type.CELLS) + ")[0] = " + expressions.named(Type.OBJECT);
            default -> "Support.failAtTimes(round, " + small + ")";
        };
    }

    private void loop() {
        if (scope.turns == 1 && scope.oneIn(3)) {
            WalkingLoops.write(scope, expressions.named(Type.CELL), expressions.named(Type.INTS)).forEach(this::line);
            return;
        }
        if (scope.turns == 1 && scope.oneIn(3)) {
            if (scope.oneIn(5)) longCount();
            else arrayLoop();
            return;
        }
        int outer = scope.variables.size(), outerTurns = scope.turns;
        int turns = Math.min(scope.pick(List.of(3, 7, 7, 15)), MAX_TURNS / scope.turns);
        String i = scope.newName(), label = "loop" + i;
        String count = scope.oneIn(3) ? "" + turns : "(" + expressions.of(Type.INT, 1) + " & " + turns + ")";
        String limit = i + "n", tail = "";
        line("int " + limit + " = " + count + ";");
        switch (scope.below(scope.turns == 1 ? 12 : 9)) {
            case 0, 1 -> counted(label, i, "0", scope.pick(" < ", " <= ", " != ") + limit, "++");
            case 2 -> counted(label, i, limit, scope.pick(" > 0", " >= 0", " > -2"), scope.pick("--", " -= 2"));
            case 3 -> counted(label, i, "0x7fffffff - " + limit, scope.pick(" < 0x7fffffff", " > 0"), "++");
            case 4 -> counted(label, i, "0x80000000 + " + limit, " < 0", " -= 3");
            case 5 -> counted(label, i, "1", " < " + limit + " * 9", scope.pick(" *= 2", " += 7", " += " + i));
            case 6 -> {
                open(label + ": for (long " + i + " = 0x7ffffffeL; " + i + " < 0x7ffffffeL + " + limit + "; " + i + "++)");
                scope.declareCounter(i, Type.LONG, null);
            }
            case 7 -> {
                open(label + ": do");
                scope.declareCounter(limit, Type.INT, null);
                tail = " while (--" + limit + " > 0);";
            }
            case 8 -> {
                open(label + ": for (Pair " + i + " : new Range(" + limit + "))");
                scope.declareCounter(i, Type.PAIR, null);
            }
            case 9 -> {
                Type element = scope.pick(Type.NUMBERS);
                open(label + ": for (" + element.source + " " + i + " : " + expressions.named(element.array()) + ")");
                scope.declareCounter(i, element, null);
                turns = Globals.MAX_LENGTH / 2;
            }
            default -> {
                String array = fixedArray(scope.pick(Type.STORED_NUMBERS));
                open(label + ": " + over(i, array + ".length"));
                scope.declareCounter(i, Type.INT, array);
                turns = Globals.MAX_LENGTH / 2;
            }
        }
        scope.turns *= turns;
        loopLabels.add(label);
        block();
        loopLabels.remove(label);
        scope.turns = outerTurns;
        scope.forgetFrom(outer);
        close(tail);
    }

    private void counted(String label, String i, String start, String test, String step) {
        open(label + ": for (int " + i + " = " + start + "; " + i + test + "; " + i + step + ")");
        scope.declareCounter(i, Type.INT, null);
    }

    private String fixedArray(Type element) {
        String name = scope.newName();
        line(element.array().source + " " + name + " = " + expressions.named(element.array()) + ";");
        scope.declareCounter(name, element.array(), null);
        return name;
    }

    /** The head of a loop over the indices below `end`. Late in the run, some go out of bounds. */
    private String over(String i, String end) {
        String beyond = scope.oneIn(4) ? " + round / " + scope.between(Support.ROUNDS - 9, Support.ROUNDS) : "";
        return "for (int " + i + scope.pick(" = 0; # < $; #++", " = 0; # < $; #++", " = 1; # <= $ - 1; #++",
                " = round & 3; # < $; # += 2", " = $ - 1; # >= 0; #--", " = $ - 1; # > (round & 3); #--",
                " = $ - 1; # > 0; # -= 3")
                .replace("#", i).replace("$", end + beyond) + ")";
    }

    /** A small loop with enough turns to be unrolled, which may end at the edge of its counter's range. */
    private void longCount() {
        String i = scope.newName(), other = scope.newName(), cell = scope.newName();
        String count = scope.pick("(40 + round)", "(round % 5 == 0 ? round % 7 : 90 - round)");
        line("long " + other + " = 1;");
        line("Cell " + cell + " = new Cell(round, null);");
        String head = scope.pick("0; # < $; #++", "0; # <= $; #++", "$; # > 0; #--", "$; # >= 0; # -= 2",
                "0; # + 2 < $; #++", "3; # - 2 < $; #++", "0x7fffffff - $; # < 0x7fffffff; #++",
                "0x7ffffffe - $; # <= 0x7ffffffe; #++", "0x80000000 + $; # > 0x80000000; #--",
                "0x80000000; # < 0x80000000 + $; #++", "0x7fffffff; # > 0x7fffffff - $; #--");
        if (scope.oneIn(2)) {
            String wide = head.replace("0x7fffffff", "Long.MAX_VALUE").replace("0x7ffffffe", "(Long.MAX_VALUE - 1)")
                    .replace("0x80000000", "Long.MIN_VALUE");
            open(("for (long # = " + wide + ")").replace("#", i + "w").replace("$", count));
            line("int " + i + " = (int) " + i + "w;");
        } else {
            open(("for (int # = " + head + ")").replace("#", i).replace("$", count));
        }
        for (int n = scope.between(1, 2); n > 0; n--) {
            line(scope.pick("sum = sum * 31 + #;", "{ long t = sum; sum = $ + #; $ = t; }",
                    "if ((# & 5) == 1) g.aInt += #; else sum++;", "@.aInt += # ^ (int) sum;",
                    "if (round > 50 && (# & 15) == 11) g.aCell = @;", "sum += g.aInts[(# & 7) + round / 55 * 70];",
                    "g.aInts[# & 7] += g.aInts[# + 1 & 7];").replace("#", i).replace("$", other).replace("@", cell));
        }
        close();
        observe(other + " + " + cell + ".aInt");
    }

    /** A loop of the kind that loses its range checks and is unrolled or vectorized. */
    private void arrayLoop() {
        int outer = scope.variables.size();
        Type type = scope.pick(Type.STORED_NUMBERS), wide = type.isNarrow() ? Type.INT : type;
        String to = fixedArray(type), from = fixedArray(scope.oneIn(3) ? scope.pick(Type.STORED_NUMBERS) : type);
        String i = scope.newName(), total = scope.newName(), invariant = expressions.leaf(wide);
        int slack = scope.pick(List.of(0, 0, 1, 2, 9));
        Type sum = wide == Type.INT && scope.oneIn(4) ? Type.LONG : wide;
        line(sum.source + " " + total + " = " + expressions.leaf(sum) + ";");
        open(over(i, "Math.min(" + to + ".length, " + from + ".length) - " + slack));
        for (int n = scope.between(1, 2); n > 0; n--) {
            String target = to + "[" + i + " + " + scope.between(0, slack) + "]";
            String source = "(" + wide.source + ") " + from + "[" + i + " + " + scope.between(0, slack) + "]";
            String form = wide.isFloating()
                    ? scope.pick("# + $", "# - $", "# * $", "# / $", "Math.abs(#)", "Math.max(#, $)", "- #")
                    : scope.pick("# + $", "# - $", "# * $", "# & $", "# ^ $", "# >> 3", "# >>> 2", "# << $",
                            "Math.min(#, $)", "Math.abs(#)", "# > $ ? 1 : 0", "#", "#", "# & 255",
                            (wide == Type.LONG ? "Long" : "Integer") + ".rotateLeft(#, 5)");
            String value = form.replace("#", source).replace("$", scope.pick(target, target, invariant, invariant, i,
                    "(" + wide.source + ") " + from + "[1]"));
            String test = "if (" + source + scope.pick(" < ", " > ", " != ") + scope.pick("0", invariant, target) + ") ";
            if (n == 1 && scope.oneIn(8)) line("if (" + source + " == round) break;");
            line((scope.oneIn(4) ? test : "") + switch (scope.below(6)) {
                case 0 -> total + (wide.isFloating() ? " += " : scope.pick(" += ", " ^= ", " |= ")) + value + ";";
                case 1 -> total + " = " + scope.pick("Math.max(" + total + ", ", total + " * 31 + (") + value + ");";
                default -> target + " = (" + type.source + ") (" + value + ");";
            });
        }
        close();
        observe(wide.isFloating() ? "Support.bits(" + total + ")" : total);
        scope.forgetFrom(outer);
    }
}
