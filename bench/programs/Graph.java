// pauses: rewiring -Xms256m -Xmx256m -- rewire 1000000 20000000
// scaling: full-10x-graph Full -Xms1g -Xmx1g -- collect 500000 7 / collect 5000000 7
import java.util.SplittableRandom;

/**
 * Keeps a table of vertices with random edges, so that tracing misses the cache. It either replaces
 * vertices, which dirties cards all over the old generation (rewire), or replaces a tenth of them
 * before each of some full collections (collect).
 */
public class Graph {
    record Vertex(long[] payload, Label label) {}

    record Label(int value) {}

    public static void main(String[] args) {
        SplittableRandom random = new SplittableRandom(1);
        Vertex[] table = new Vertex[Integer.parseInt(args[1])];
        for (int i = 0; i < table.length; i++) table[i] = new Vertex(new long[1], new Label(i));
        boolean collects = args[0].equals("collect");
        for (int round = Integer.parseInt(args[2]); round > 0; round--) {
            for (int n = collects ? table.length / 10 : 1; n > 0; n--) {
                Label shared = table[random.nextInt(table.length)].label();
                table[random.nextInt(table.length)] = new Vertex(new long[round & 7], shared);
            }
            if (collects) System.gc();
        }
        long sum = 0;
        for (Vertex vertex : table) sum += vertex.payload().length + vertex.label().value();
        System.out.println(sum);
    }
}
