import java.util.ArrayList;
import java.util.List;

/**
 * Writes the uses of the Vector API in one program, which has one species. Its vectors and masks are
 * variables like any other, so they live through the program's loops, handlers, calls and locks.
 *
 * In the templates, @V is a vector, @M a mask, @H a shuffle, @E a lane's value, @I an int, @L the
 * number of a lane, @O an offset in `lanes`, @? a condition, and @T the class of the vectors. @1, @2
 * and @C are unary, binary and comparing operators.
 *
 * The bits of a NaN are not specified, so nothing looks at those of a real.
 */
final class Vectors {
    private static final int FEATURE = Runtime.version().feature();
    private static final List<Type> LANES =
            List.of(Type.BYTE, Type.SHORT, Type.INT, Type.INT, Type.LONG, Type.FLOAT, Type.FLOAT, Type.DOUBLE);

    private final Scope scope;
    private final Expressions expressions;
    private final Type lane;
    private final int bits;
    private final List<String> unary = list("NEG", "ABS");
    private final List<String> associative = list("ADD", "ADD", "MUL", "MIN", "MAX");
    private final List<String> binary = list("SUB", "FIRST_NONZERO");
    private final List<String> comparisons = list("EQ", "NE", "LT", "LE", "GT", "GE");
    private final List<String> vectors = list("@V.lanewise(@1)", "@V.lanewise(@1, @M)", "@V.lanewise(@2, @V)",
            "@V.lanewise(@2, @V)", "@V.lanewise(@2, @V)", "@V.lanewise(@2, @V, @M)", "@V.lanewise(@2, @E)",
            "@V.blend(@V, @M)", "@V.blend(@E, @M)", "@V.addIndex(1)", "@V.withLane(@L, @E)", "@V.rearrange(@H)",
            "@V.rearrange(@H, @M)", "@V.slice(@L, @V)", "@V.unslice(1)", "((@T) @M.toVector())", "(@? ? @V : @V)",
            "@T.fromArray(S, lanes, @O, @M)", "mix(@V, @V, @M)", "mixApart(@V, @M)");
    private final List<String> masks = list("@V.compare(@C, @V)", "@V.compare(@C, @V)", "@V.compare(@C, @E)",
            "@V.compare(@C, @V, @M)", "@M.not()", "@M.and(@M)", "@M.or(@M)", "@M.andNot(@M)", "(@? ? @M : @M)",
            "S.indexInRange(@I & 63, 40)", "VectorMask.fromLong(S, sum)");
    private final List<String> stores = list("@V.intoArray(lanes, @O);", "@V.intoArray(lanes, @O);",
            "@V.intoArray(lanes, @O, @M);", "lanes[@O + @L] += @E;", "if (@?) kept = @V;", "if (@?) keptMask = @M;");

    Vectors(Scope scope, Expressions expressions) {
        this.scope = scope;
        this.expressions = expressions;
        lane = scope.pick(LANES);
        bits = Math.max(2 * bitsOf(lane), scope.pick(List.of(64, 128, 256, 256, 512)));
        if (lane.isFloating()) addForReals();
        else addForIntegers();
        binary.addAll(associative);
        if (FEATURE >= 21) {
            vectors.addAll(List.of("@V.compress(@M)", "@V.expand(@M)"));
            masks.addAll(List.of("@M.compress()", "@M.xor(@M)"));
        }
        if (!lane.isNarrow()) {
            vectors.add("@T.fromArray(S, lanes, round & 3, MAP, @L)");
            stores.add("@V.intoArray(lanes, round & 3, MAP, @L);");
        }
        addConversions();
    }

    private static List<String> list(String... items) { return new ArrayList<>(List.of(items)); }

    private static int bitsOf(Type type) {
        return type == Type.BYTE ? 8 : type == Type.SHORT ? 16 : type == Type.INT || type == Type.FLOAT ? 32 : 64;
    }

    private static String capital(Type type) { return type.field().substring(1); }

    private void addForReals() {
        unary.add("SQRT");
        binary.add("DIV");
        masks.addAll(List.of("@V.test(IS_NAN)", "@V.test(IS_FINITE)"));
        // The library's own fma computes with BigDecimal, which is slow unless the values are plain.
        if (length() <= 4) vectors.add("@T.zero(S).addIndex(1).fma(@T.broadcast(S, round), @T.broadcast(S, 0.5f))");
    }

    private void addForIntegers() {
        unary.addAll(List.of("NOT", "ZOMO"));
        associative.addAll(List.of("AND", "OR", "XOR"));
        binary.addAll(List.of("AND_NOT", "LSHL", "ASHR", "LSHR", "ROL", "ROR"));
        String unsigned = FEATURE >= 25 ? "U" : "UNSIGNED_";
        comparisons.addAll(List.of(unsigned + "LT", unsigned + "GE"));
        masks.add("@V.test(IS_NEGATIVE)");
        vectors.addAll(List.of("@V.bitwiseBlend(@V, @V)", "@V.div(@V.or((byte) (round < 55 ? 1 : 0)))",
                "@V.reinterpretAsBytes().add((byte) round).reinterpretAs" + capital(lane) + "s()"));
        if (FEATURE >= 21) {
            unary.addAll(List.of("BIT_COUNT", "LEADING_ZEROS_COUNT", "TRAILING_ZEROS_COUNT", "REVERSE", "REVERSE_BYTES"));
        }
        String place = "@O, java.nio.ByteOrder." + scope.pick("LITTLE_ENDIAN", "BIG_ENDIAN");
        String buffer = scope.pick("g.buffer(0)", "g.buffer(1)", "g.buffer(round)");
        if (FEATURE == 17) {
            vectors.add("@T.fromByteBuffer(S, " + buffer + ", " + place + ")");
            stores.add("@V.intoByteBuffer(" + buffer + ", " + place + ");");
        } else if (FEATURE >= 25) {
            binary.addAll(List.of("SADD", "SSUB", "SUADD", "SUSUB", "UMIN", "UMAX"));
            vectors.addAll(List.of("@V.selectFrom(@V)", "@V.selectFrom(@V, @V)"));
            String segment = "java.lang.foreign.MemorySegment.ofBuffer(" + buffer + "), ";
            vectors.add("@T.fromMemorySegment(S, " + segment + place + ")");
            stores.add("@V.intoMemorySegment(" + segment + place + scope.pick(");", ", @M);"));
        }
    }

    /** To another type of lane and back, with as many lanes if such a species exists. */
    private void addConversions() {
        Type other = scope.pick(LANES);
        int matching = length() * bitsOf(other), size = Math.max(128, Math.min(512, matching));
        String species = capital(other) + "Vector.SPECIES_" + size;
        vectors.add("((@T) @V.castShape(" + species + ", 0).neg().castShape(S, 0))");
        if (size == matching) masks.add("@M.cast(" + species + ").not().cast(S)");
    }

    private int length() { return bits / bitsOf(lane); }

    List<String> members() {
        String box = lane == Type.INT ? "Integer" : capital(lane), mask = "VectorMask<" + box + ">";
        return List.of("static final VectorSpecies<" + box + "> S = @T.SPECIES_" + bits + ";",
                "static final " + lane.source + "[] lanes = new " + lane.source + "[" + (3 * length() + 3) + "];",
                "static final int[] MAP = new int[" + 2 * length() + "];",
                "static {",
                "  for (int i = 0; i < lanes.length; i++) lanes[i] = (" + lane.source + ") (Support.next(i) >> i * 11);",
                "  for (int i = 0; i < MAP.length; i++) MAP[i] = i * 7 % MAP.length;",
                "}",
                "static final VectorShuffle<" + box + "> TURN = S.iotaShuffle(1, 3, true);",
                "static @T kept = @T.fromArray(S, lanes, 1);",
                "static " + mask + " keptMask = VectorMask.fromLong(S, " + scope.anyLong() + "L);",
                "static @T mix(@T a, @T b, " + mask + " m) { return m.anyTrue() ? a.lanewise(@2, b, m) : b; }",
                "static @T mixApart(@T a, " + mask + " m) { return a.lanewise(@1, m); }")
                .stream().map(line -> fill(line, 0)).toList();
    }

    /** What has escaped. */
    String digest() {
        return "java.util.Arrays.hashCode(lanes) + java.util.Arrays.hashCode(kept.toArray()) + keptMask.toLong()";
    }

    String statement() {
        Type type = scope.oneIn(4) ? Type.MASK : Type.VECTOR;
        String name = scope.find(type, true);
        int choice = scope.below(8);
        if (choice == 0) return "sum = sum * 31 + " + observation(type, of(type, 1)) + ";";
        if (choice <= 2) return fill(scope.pick(stores), 1);
        if (choice == 3 && scope.turns == 1) return loop();
        String value = of(type, scope.between(1, 2));
        return (name == null || choice == 4 ? "var " + scope.declare(type) : name) + " = " + value + ";";
    }

    /** The usual loop over an array, with a masked end. Late in the run some lose their mask. */
    private String loop() {
        String array = scope.pick("lanes", "g." + lane.array().field()), i = scope.newName(), m = scope.newName();
        String start = of(Type.VECTOR, 0), total = scope.declare(Type.VECTOR);
        String inside = "S.indexInRange(#, $.length" + scope.pick(")", ")", " + round / 55 * 64)");
        String loop = scope.oneIn(2)
                ? "for (int # = 0; # < S.loopBound($.length); # += S.length()) { ~ = ~.lanewise(@2, @T.fromArray(S, $, #));"
                        + scope.pick(" }", " ~.intoArray($, #); }")
                : "for (int # = 0; # < $.length; # += S.length()) { var " + m + " = " + inside
                        + "; ~ = @T.fromArray(S, $, #, " + m + ").lanewise(@2, ~); ~.intoArray($, #, " + m + "); }";
        return "var " + total + " = " + start + "; " + fill(loop.replace("#", i).replace("$", array).replace("~", total), 0);
    }

    /** A long that depends on a vector or a mask, which does not escape. */
    String observation(Type type, String value) {
        if (type == Type.MASK) {
            return fill(scope.pick("#.toLong()", "#.trueCount()", "#.firstTrue()", "#.lastTrue()",
                    "(#.allTrue() ? 1 : 2)", "(#.anyTrue() ? 1 : 2)"), 0).replace("#", value);
        }
        String scalar = value + fill(scope.pick(".lane(@L)", ".reduceLanes(ADD)", ".reduceLanes(ADD)",
                ".reduceLanes(" + scope.pick(associative) + scope.pick(")", ", @M)")), 0);
        return lane.isFloating() ? "Support.bits(" + scalar + ")" : scalar;
    }

    private String of(Type type, int depth) {
        if (depth > 0) return fill(scope.pick(type == Type.MASK ? masks : vectors), depth - 1);
        String name = scope.oneIn(5) ? null : scope.find(type, false);
        if (name != null) return name;
        if (type == Type.MASK) return fill(scope.pick("keptMask", "S.indexInRange(round & 7, 9)", "@V.lt(kept)"), 0);
        return fill(scope.pick("@T.fromArray(S, lanes, @O)", "@T.fromArray(S, lanes, @O)", "kept",
                "@T.broadcast(S, @E)"), 0);
    }

    private String fill(String template, int depth) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < template.length(); i++) {
            char next = template.charAt(i);
            text.append(next == '@' ? hole(template.charAt(++i), depth) : next);
        }
        return text.toString();
    }

    private String hole(char letter, int depth) {
        return switch (letter) {
            case 'V' -> of(Type.VECTOR, scope.below(depth + 1));
            case 'M' -> of(Type.MASK, scope.below(depth + 1));
            case 'H' -> scope.pick("TURN", "TURN", "S.iotaShuffle(round, 1, true)");
            case 'E' -> expressions.of(lane, 0);
            case 'I' -> expressions.of(Type.INT, 0);
            case '?' -> expressions.condition(0);
            case 'L' -> scope.oneIn(2) ? "" + scope.below(length()) : "(round & " + (length() - 1) + ")";
            case 'O' -> scope.oneIn(12) ? "round / 56 * 999" : scope.pick("0", "1", "" + length(), "round % " + 2 * length());
            case 'T' -> capital(lane) + "Vector";
            case '1' -> scope.pick(unary);
            case '2' -> scope.pick(binary);
            default -> scope.pick(comparisons);
        };
    }
}
