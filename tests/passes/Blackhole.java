// flags: -XX:+UnlockExperimentalVMOptions -XX:CompileCommand=blackhole,Blackhole.consume
public class Blackhole {
    static void consume(int number, double real) {}

    static void consume(Object object) {}

    // GRAPH: computes after Lower
    // CHECK: = Mul
    // CHECK: = Sqrt
    // CHECK: Blackhole i\d+
    // CHECK: Blackhole d\d+
    // CHECK-NOT: Call
    static void computes(int i, double d) { consume(i * i, Math.sqrt(d)); }

    // GRAPH: allocates after Lower
    // CHECK: = New
    // CHECK: Blackhole
    static void allocates() { consume(new Object()); }

    // GRAPH: eachTurn after Lower
    // CHECK-NOT: VectorLoad
    // CHECK: LoadElement
    // CHECK: Blackhole
    static void eachTurn(int[] numbers) {
        for (int i = 0; i < numbers.length; i++) {
            consume(numbers[i], 1.5);
            numbers[i] = 7;
        }
    }

    static void constants() {
        consume(null);
        consume("text");
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            computes(i, i);
            allocates();
            eachTurn(new int[i < 300 ? 2 : 100]);
            constants();
        }
    }
}
