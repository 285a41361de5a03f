// time: expressions -- 200000
// tooled: tooled-expressions -- 200000
import java.util.Random;

/** Interface calls with many targets, and short-lived results: evaluates a tree of complex sums. */
public class Expressions {
    record Complex(double real, double imaginary) {}

    interface Node {
        Complex at(Complex z);
    }

    record Mean(Node left, Node right) implements Node {
        public Complex at(Complex z) {
            Complex a = left.at(z), b = right.at(z);
            return new Complex((a.real + b.real) / 2, (a.imaginary + b.imaginary) / 2);
        }
    }

    record Product(Node left, Node right) implements Node {
        public Complex at(Complex z) {
            Complex a = left.at(z), b = right.at(z);
            return new Complex(a.real * b.real - a.imaginary * b.imaginary,
                    a.real * b.imaginary + a.imaginary * b.real);
        }
    }

    static Node grow(Random random, int depth) {
        if (depth == 0) return random.nextBoolean() ? z -> z : z -> new Complex(z.imaginary, z.real);
        Node left = grow(random, depth - 1), right = grow(random, depth - 1);
        return random.nextInt(3) == 0 ? new Product(left, right) : new Mean(left, right);
    }

    public static void main(String[] args) {
        Node tree = grow(new Random(2), 8);
        int points = Integer.parseInt(args[0]);
        double sum = 0;
        for (int i = 0; i < points; i++) sum += tree.at(new Complex(0.7, 0.7 * i / points)).real;
        System.out.println(sum);
    }
}
