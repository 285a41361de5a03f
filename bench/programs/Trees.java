// time: trees -- churn 1000 30000
// watched: inspector-trees -- churn 1000 600000
// watched: inspector-brief -- churn 1000 110000
// pauses: short-lived -Xms256m -Xmx256m -- churn 10 60000
// pauses: churning -Xms256m -Xmx256m -- churn 1500 30000
// scaling: full-10x-live Full -Xms1g -Xmx1g -- collect 1000 7 / collect 10000 7
// scaling: minor-10x-old Young -Xms1g -Xmx1g -Xmn32m -- idle 1000 40000 / idle 10000 40000
/**
 * Keeps a forest of trees, 48 KB each, and then either replaces them (churn), makes garbage beside
 * them (idle), or asks for full collections (collect).
 */
public class Trees {
    record Tree(Tree left, Tree right) {
        static Tree grow(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(grow(depth - 1), grow(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    static final int DEPTH = 10;

    public static void main(String[] args) {
        Tree[] forest = new Tree[Integer.parseInt(args[1])];
        for (int i = 0; i < forest.length; i++) forest[i] = Tree.grow(DEPTH);
        long nodes = 0;
        for (int round = Integer.parseInt(args[2]); round > 0; round--) {
            Tree tree = Tree.grow(DEPTH);
            nodes += tree.size();
            if (args[0].equals("churn") && round % 4 == 0) forest[round / 4 % forest.length] = tree;
            if (args[0].equals("collect")) System.gc();
        }
        for (Tree tree : forest) nodes += tree.size();
        System.out.println(nodes);
    }
}
