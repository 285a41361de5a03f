/** Writes expressions. Most cannot throw, so that most of a program runs; a few can. */
final class Expressions {
    private final Scope scope;

    Expressions(Scope scope) { this.scope = scope; }

    String of(Type type) { return of(type, scope.between(1, 3)); }

    String of(Type type, int depth) {
        if (type.isNarrow()) {
            return "((" + type.source + ") " + of(scope.pick(Type.NUMBERS), depth) + ")";
        }
        if (!type.isNumber()) return reference(type, depth);
        if (depth <= 0) return leaf(type);
        return switch (scope.below(16)) {
            case 0, 1, 2, 3, 4 -> arithmetic(type, depth - 1);
            case 5, 6 -> library(type, depth - 1);
            case 7 -> cast(type, of(scope.pick(Type.STORED_NUMBERS), depth - 1));
            case 8 -> choice(type, depth - 1);
            case 9, 10, 11, 12 -> cast(type, load(depth - 1));
            case 13, 14 -> cast(type, call(depth - 1));
            default -> leaf(type);
        };
    }

    /** An expression without effects that names an object: a variable if there is one. */
    String named(Type type) {
        String name = scope.oneIn(12) ? null : scope.find(type, false);
        return name != null ? name : "g." + type.field();
    }

    String leaf(Type type) { return scope.oneIn(4) ? constant(type) : named(type); }

    String constant(Type type) {
        String text = switch (type) {
            case INT -> scope.oneIn(2) ? "" + scope.between(-3, 12)
                    : scope.oneIn(6) ? "" + (int) scope.anyLong()
                    : scope.pick("0", "1", "-1", "16", "31", "32", "33", "63", "64", "127", "128", "-128",
                            "-129", "255", "256", "1000", "32767", "65535", "65536", "0x40000000",
                            "0x7ffffffe", "0x7fffffff", "0x80000000", "0x80000001");
            case LONG -> scope.oneIn(2) ? "(long) " + constant(Type.INT)
                    : scope.oneIn(4) ? scope.anyLong() + "L"
                    : scope.pick("0x80000000L", "0xffffffffL", "0x100000000L", "1L << 53", "1L << 62",
                            "Long.MAX_VALUE", "Long.MIN_VALUE", "-0x80000001L", "1000000007L");
            case FLOAT -> "(float) " + constant(Type.DOUBLE);
            default -> scope.oneIn(4)
                    ? scope.pick("Double.NaN", "1 / 0.0", "-1 / 0.0", "Double.MAX_VALUE", "4.9e-324",
                            "1.4e-45", "0x1p31", "-0x1p31", "0x1p63", "-0x1p63", "16777217.0")
                    : scope.pick("0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "2.5", "-1.5", "0.1", "3.0");
        };
        return text.matches("[\\w.]+") ? text : "(" + text + ")";
    }

    String condition(int depth) {
        Type type = scope.pick(Type.NUMBERS);
        String relation = scope.pick(" < ", " <= ", " > ", " >= ", " == ", " != ");
        return switch (scope.below(depth > 0 ? 14 : 11)) {
            case 0, 1, 2, 3 -> "(" + named(type) + relation + of(type, depth) + ")";
            case 4 -> "((" + named(Type.INT) + " & " + scope.pick("1", "3", "4", "7") + ") == 0)";
            case 5, 6 -> rarely();
            case 7 -> "(round % " + scope.between(2, 9) + " == 1)";
            case 8 -> identity(depth);
            case 9 -> "(" + named(Type.OBJECT) + " instanceof "
                    + scope.pick("Cell", "Pair", "Number", "Integer", "Object[]", "Comparable") + ")";
            case 10 -> scope.pick("(" + named(Type.CELL) + ".aCell == null)", named(Type.CELL) + ".flag",
                    "(" + named(Type.SHAPE) + " instanceof Square)",
                    "Thread.holdsLock(" + named(Type.CELL) + ")");
            case 11 -> "!" + condition(depth - 1);
            default -> "(" + condition(depth - 1) + scope.pick(" && ", " || ", " ^ ")
                    + condition(depth - 1) + ")";
        };
    }

    /** False until the method is likely to have been optimized. */
    String rarely() {
        String late = "round > " + scope.between(Support.ROUNDS / 2, Support.ROUNDS - 3);
        return scope.oneIn(2) ? "(" + late + ")" : "(" + late + " && (" + named(Type.INT) + " & 2) == 0)";
    }

    private String identity(int depth) {
        Type type = scope.pick(Type.REFERENCES);
        return "((Object) " + named(type) + scope.pick(" == ", " != ")
                + (scope.oneIn(4) ? named(Type.OBJECT) : reference(type, depth)) + ")";
    }

    private String choice(Type type, int depth) {
        return "(" + condition(depth) + " ? " + of(type, depth) + " : " + of(type, depth) + ")";
    }

    private static String cast(Type type, String value) { return "((" + type.source + ") " + value + ")"; }

    private String arithmetic(Type type, int depth) {
        String left = of(type, depth);
        if (type.isFloating()) {
            if (scope.oneIn(8)) return "(- " + left + ")";
            // A remainder takes long when the exponents are far apart.
            if (scope.oneIn(20)) return "(" + cast(type, cast(Type.INT, left)) + " % 2.5f)";
            return "(" + left + scope.pick(" + ", " - ", " * ", " / ") + of(type, depth) + ")";
        }
        return switch (scope.below(10)) {
            case 0 -> "(" + scope.pick("- ", "~") + left + ")";
            case 1, 2 -> "(" + left + scope.pick(" << ", " >> ", " >>> ") + of(Type.INT, depth) + ")";
            case 3, 4 -> "(" + left + scope.pick(" / ", " % ") + divisor(type, depth) + ")";
            default -> "(" + left + scope.pick(" + ", " + ", " - ", " * ", " & ", " | ", " ^ ")
                    + of(type, depth) + ")";
        };
    }

    private String divisor(Type type, int depth) {
        if (scope.oneIn(2)) {
            return scope.pick("2", "3", "7", "8", "10", "-1", "-2", "-7", "1024", "1000003", "0x80000000");
        }
        return scope.oneIn(10) ? named(type) : "(" + of(type, depth) + " | 1)";
    }

    private String library(Type type, int depth) {
        String form = switch (type) {
            case INT -> scope.pick("Math.abs(I)", "Math.min(I, I)", "Math.max(I, I)", "Integer.bitCount(I)",
                    "Long.bitCount(J)", "Integer.numberOfLeadingZeros(I)", "Long.numberOfLeadingZeros(J)",
                    "Integer.numberOfTrailingZeros(I)", "Long.numberOfTrailingZeros(J)",
                    "Integer.reverseBytes(I)", "Integer.rotateLeft(I, I)", "Integer.compare(I, I)",
                    "Integer.compareUnsigned(I, I)", "Long.compare(J, J)", "Double.compare(D, D)",
                    "Float.floatToIntBits(F)", "Math.floorMod(I, 7)", "Math.round(F)", "Long.signum(J)",
                    "(int) Short.reverseBytes((short) I)", "Math.addExact(I, 1)");
            case LONG -> scope.pick("Math.abs(J)", "Math.min(J, J)", "Math.max(J, J)",
                    "Long.reverseBytes(J)", "Long.rotateRight(J, I)", "Math.multiplyHigh(J, J)",
                    "Double.doubleToLongBits(D)", "Integer.toUnsignedLong(I)", "Math.round(D)");
            case FLOAT -> scope.pick("Math.abs(F)", "Math.min(F, F)", "Math.max(F, F)",
                    "(float) Math.sqrt(F)", "Float.intBitsToFloat(I)");
            default -> scope.pick("Math.abs(D)", "Math.min(D, D)", "Math.max(D, D)", "Math.sqrt(D)",
                    "Math.floor(D)", "Math.ceil(D)", "Math.rint(D)", "Double.longBitsToDouble(J)");
        };
        return "(" + fill(form, depth) + ")";
    }

    /** Replaces each I, J, F and D that ends an argument with an expression of that type. */
    private String fill(String form, int depth) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < form.length(); i++) {
            int type = "IJFD".indexOf(form.charAt(i));
            boolean isHole = type >= 0 && ",)".indexOf(form.charAt(i + 1)) >= 0;
            text.append(isHole ? of(Type.values()[type], depth) : form.charAt(i));
        }
        return text.toString();
    }

    /** A field or an element. */
    String place(Type type, int depth) {
        return switch (scope.below(8)) {
            case 0 -> "g." + type.field();
            case 1, 2, 3 -> named(Type.CELL) + "." + type.field();
            case 4 -> "Cell.orElse(" + named(Type.CELL) + ".aCell, " + named(Type.CELL) + ")." + type.field();
            default -> {
                String array = named(type.array());
                yield array + "[" + index(array, depth) + "]";
            }
        };
    }

    private String index(String array, int depth) {
        Scope.Variable counter = scope.arrayCounter();
        if (counter != null && counter.indexes().equals(array)) return counter.name();
        if (scope.oneIn(40)) return named(Type.INT);
        if (scope.oneIn(2)) return scope.pick("0", "1", array + ".length - 1");
        if (scope.oneIn(2)) return of(Type.INT, depth) + " & 1";
        return "(" + of(Type.INT, depth) + " >>> 1) % " + array + ".length";
    }

    private String load(int depth) {
        return switch (scope.below(12)) {
            case 0 -> reference(Type.PAIR, depth) + scope.pick(".first()", ".second()");
            case 1 -> reference(Type.INT_BOX, depth) + ".intValue()";
            case 2 -> reference(Type.LONG_BOX, depth) + ".longValue()";
            case 3 -> named(scope.pick(Type.STORED_NUMBERS).array()) + ".length";
            case 4 -> reference(Type.CELL, depth) + ".aInt";
            case 5 -> scope.pick(named(Type.CELL) + ".shared", "counter", "counter++");
            default -> place(scope.pick(Type.STORED_NUMBERS), depth);
        };
    }

    private String call(int depth) {
        if (!scope.callableMethods.isEmpty() && scope.turns <= 8 && scope.oneIn(3)) {
            return callOf(scope.pick(scope.callableMethods), depth);
        }
        return switch (scope.below(10)) {
            case 0, 1 -> reference(Type.SHAPE, depth) + fill(".area(I)", depth);
            case 2 -> "((Sized) " + named(Type.SHAPE) + ").size()";
            case 3 -> reference(Type.CELL, depth) + fill(".addLocked(I)", depth);
            case 4 -> fill("Support.sum(I, I, I)", depth - 1);
            case 5 -> "Support.describe(" + reference(Type.OBJECT, depth) + ")";
            case 6 -> fill("Support.failAtTimes(round, I)", depth);
            case 7 -> fill("Support.spread(I, D, J, F, I, I, D, J, I, I)", 0);
            case 8 -> scope.pick("Shape.of(round)", "((Sized) Shape.of(round))", named(Type.SHAPE))
                    + fill(".spreadApart(I, D, J, F, I, I, J, I, ", 0) + named(Type.CELL) + ")";
            default -> fill("Support.adder(I).applyAsInt(I)", depth);
        };
    }

    String callOf(Scope.Method method, int depth) {
        StringBuilder call = new StringBuilder(method.name() + "(g, round");
        for (Type type : method.parameters()) {
            call.append(", " + of(type, type == Type.CELL || scope.oneIn(method.parameters().size()) ? depth : 0));
        }
        return call + ")";
    }

    private String reference(Type type, int depth) {
        if (depth <= 0 || scope.oneIn(3)) return named(type);
        if (scope.oneIn(6)) {
            return "(" + condition(0) + " ? " + cast(type, reference(type, depth)) + " : "
                    + reference(type, depth - 1) + ")";
        }
        if (type == Type.CELL && scope.oneIn(4)) {
            String from = scope.pick(named(Type.CELL) + ".aCell", named(Type.CELLS) + "[1]",
                    named(Type.CELL) + ".aObject", named(Type.OBJECT));
            return "Cell.orElse(" + from + ", " + named(Type.CELL) + ")";
        }
        return allocation(type, depth - 1);
    }

    String allocation(Type type, int depth) {
        return switch (type) {
            case CELL -> scope.oneIn(3) ? fill("new Cell(I, ", depth) + reference(Type.CELL, depth) + ")"
                    : scope.oneIn(8) ? named(Type.CELL) + ".copy()" : fill("new Cell(I, null)", depth);
            case PAIR -> scope.oneIn(2) ? fill("new Pair(I, D)", depth)
                    : named(Type.PAIR) + ".plus(" + reference(Type.PAIR, depth) + ")";
            case SHAPE -> fill(scope.pick("((Shape) new Square(I))", "((Shape) new Circle(I))",
                    "Shape.of(I)", "Shape.of(round / 30)"), depth);
            case OBJECT -> cast(type, reference(scope.pick(Type.REFERENCES), depth + 1));
            case INT_BOX -> fill(scope.pick("Integer.valueOf(I)", "Integer.valueOf((byte) I)"), depth);
            case LONG_BOX -> fill(scope.pick("Long.valueOf(J)", "Long.valueOf((byte) J)"), depth);
            default -> array(type, depth);
        };
    }

    // Each array has at least two elements.
    private String array(Type type, int depth) {
        String element = type.element.source;
        return switch (scope.below(6)) {
            case 0, 1 -> "(new " + element + "[] {" + of(type.element, depth) + ", " + of(type.element, 0) + "})";
            case 2 -> "(new " + element + "[" + scope.between(2, 9) + "])";
            case 3 -> "(new " + element + "[2 + (" + of(Type.INT, 0) + " & 31)])";
            case 4 -> named(type) + ".clone()";
            default -> "g." + type.field();
        };
    }
}
