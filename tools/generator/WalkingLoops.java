import java.util.ArrayList;
import java.util.List;

/**
 * Writes a loop with enough turns to be peeled, unswitched and unrolled, that walks arrays, buffers
 * or cursors. Late in the run some of them go out of bounds, alias each other, or leave early.
 *
 * In the templates, # is the counter, % a second index, $ the number of turns, @ an array, and a
 * capital after ~ one of the loop's other variables.
 */
final class WalkingLoops {
    private static final List<String> HEADS = List.of(
            "for (int # = 0; # < $; #++) {", "for (int # = 0; # < $; #++) {",
            "for (int # = round & 1; # != $; #++) {",
            "for (int # = $ - 1; # != -1; #--) {",
            "for (int # = 0; # + 3 < $; # += 4) {", "for (int # = $ - 1; # >= 2; # -= 3) {",
            "for (int # = 0, ~H = 2 * $ - 1 - (round & 1); # < ~H; #++, ~H--) {",
            "for (long ~H = 0; ~H < $; ~H++) { int # = (int) ~H;",
            "for (long ~H = 1L << 40; ~H < (1L << 40) + $; ~H++) { int # = (int) (~H - (1L << 40));",
            "for (long ~H = $ - 1; ~H >= 0; ~H -= 2) { int # = (int) ~H;",
            "for (long ~H = 0; ~H <= $; ~H += 3) { int # = (int) java.util.Objects.checkIndex(~H, 105L - round / 50 * 70);",
            "for (~C.aInt = 0; ~C.aInt < $; ) { int # = ~C.aInt++;",
            "for (int # = round & 3, ~H = 1 + round % 3; # < $; # += ~H) {",
            "for (int # = 0, ~H = round == 55 ? 0x7fffffff : 2; # <= $ && # >= 0; # += ~H) {",
            "for (int # = 0; # < 5; #++) {", "for (int # = 6; # >= 0; # -= 2) {");
    private static final List<String> BODIES = List.of(
            "sum += @[#];", "@[#] += ~T;", "~T = ~T * 31 + @[# + 2];", "@[%] = @[#] + 1; %++;",
            "sum ^= @[%]; % += ~S;", "~T += @[# * ~S];", "~T += @[$ - # * ~S + 3];", "~T += 3;", "~L += 8;",
            "sum += ~L * ~T;",
            "if (~F) ~F = false; else sum += 7;", "if (~V) @[#] ^= 5; else sum -= @[#];",
            "if (~O instanceof Cell) sum += ((Cell) ~O).aInt; else sum++;",
            "if (~O != null) ~T += Support.describe(~O);",
            "if ((@[#] & 3) != 0) ~T += @[# + round / 52 * 9];", "if (# > 0) ~T += @[# - 1];",
            "if (@[#] == round) break;", "if (# == round - 20) return sum + ~T;",
            "if (# > 95 - round * 3 / 2) throw new Failure(~C);",
            "~C.aLong += @[#];", "~D.aLong ^= ~C.aLong + #; ~C.aLong++;", "~C.aByte += #; sum += ~C.aByte;",
            "~C.aDouble += #; ~D.aDouble *= 0.5;", "if ((# & 3) == 1) ~D.aShort--; sum += ~D.aShort;",
            "if (# == 9 && round % 4 == 0) Support.change(~C); ~C.aLong++;",
            "~D.aCell = ~D.aCell == ~C ? ~D : ~C;", "@[1] += @[#];", "g.aLongs[2] += @[#];", "counter += #;",
            "~B.put((byte) #);", "~B.putShort((short) ~T);", "sum += ~B.getInt();", "~B.putLong(~B.getInt(#));",
            "~B.putInt(4 * #, # + ~T);", "sum += ~B.getInt(4 * #);", "sum += ~B.get(# + round / 55 * 900);",
            "~B.put(#, (byte) (~E.get(# + 1) ^ round));", "~B.putShort(2 * #, (short) @[#]);",
            "~B.put((byte) #).putInt(~T).putChar('c'); sum += ~E.getShort() + ~E.get();",
            "if (~B.hasRemaining()) ~E.put(~B.get());", "sum += ~I.get(#); ~I.put(#, #);",
            "try { sum += @[# * 3]; } catch (IndexOutOfBoundsException e) { ~T++; }",
            "try { sum += g.aCells[# % 3].aInt; } catch (NullPointerException e) { sum += e.getMessage().length(); }",
            "try { sum += ((Cell) ~O).aInt / (# & 3); } catch (RuntimeException e) { ~T--; }",
            "sum += Support.spread(#, ~T, sum, 1f, %, round, 2.0, ~L, @[#], 3);",
            "{ int[] t = {#, ~T, round}; for (int v : t) sum = sum * 3 + v; }",
            "for (int k = 0; k < 3; k++) { if (@[k] == #) break; sum += @[# / 2 + k]; }");

    private static final List<String> SEGMENT_BODIES = Runtime.version().feature() < 25 ? List.of() : List.of(
            "sum += ~G.get(~Y.JAVA_BYTE, # + round / 55 * 900L);", "~T += ~G.get(~Y.JAVA_INT_UNALIGNED, 4L * #);",
            "~G.setAtIndex(~Y.JAVA_INT_UNALIGNED, #, @[#] + 1);", "~G.set(~Y.JAVA_SHORT_UNALIGNED, 3L * # + 1, (short) ~T);");

    private WalkingLoops() {}

    /** Its lines. `cell` and `array` name variables of the program. */
    static List<String> write(Scope scope, String cell, String array) {
        List<String> loop = new ArrayList<>();
        boolean testsLast = scope.oneIn(8);
        loop.add(testsLast ? "int # = 0; do {" : scope.pick(HEADS));
        for (int n = scope.between(1, 3); n > 0; n--) loop.add("  " + scope.pick(BODIES));
        boolean hasSegment = !SEGMENT_BODIES.isEmpty() && scope.oneIn(8);
        if (hasSegment) loop.add("  " + scope.pick(SEGMENT_BODIES).replace("~Y", "java.lang.foreign.ValueLayout"));
        loop.add(testsLast ? "} while (++# < $);" : "}");

        List<String> lines = new ArrayList<>(List.of(
                "int[] @ = " + scope.pick(array, "g.aWalked", "g.aWalked") + ";",
                "int $ = " + scope.pick("Math.max(2, @.length - 3)", "40", "20 + round % 16", "30 + round / 50 * 80") + ";",
                "int % = round & 3, ~T = 1, ~S = " + scope.pick("1", "2", "round % 3", "1 - round / 50 * 2") + ";",
                "long ~L = sum;",
                "boolean ~F = true, ~V = " + scope.pick("round % 2 == 0", "round > 40", "round % 16 != 5") + ";",
                "Cell ~C = new Cell(0, " + cell + "), ~D = " + scope.pick("~C", cell, "round > 45 ? ~C : " + cell) + ";",
                "Object ~O = " + scope.pick("g.aObject", "round % 3 == 0 ? null : ~D", "round % 2 == 0 ? \"\" : ~D") + ";"));
        if (scope.oneIn(2)) lines.add("g.aObject = ~C;");
        String text = String.join("", loop);
        if (text.contains("~B") || text.contains("~I")) {
            lines.add("java.nio.ByteBuffer ~B = g.buffer(" + scope.pick("0", "1", "2", "round") + "), ~E = "
                    + scope.pick("g.buffer(0)", "round > 45 ? ~B : g.buffer(3)") + ";");
            lines.add("java.nio.IntBuffer ~I = " + scope.pick("~B.asIntBuffer()", "java.nio.IntBuffer.wrap(@)") + ";");
            loop.add("sum += ~B.position() + ~E.position() + ~B.getLong(8);");
        }
        if (hasSegment) {
            lines.add("var ~G = java.lang.foreign.MemorySegment.ofBuffer(g.buffer(" + scope.pick("0", "1", "round") + "));");
        }
        lines.addAll(loop);
        lines.add("sum = sum * 31 + % + ~T + ~L + ~C.digest() + ~D.digest();");
        String prefix = scope.newName();
        // A remainder has a space on each side and a digit after it.
        lines.replaceAll(line -> line.replace("#", "~K").replaceAll("%(?! \\d)", "~J").replace("$", "~N")
                .replace("@", "~A").replace("~", prefix));
        return lines;
    }
}
