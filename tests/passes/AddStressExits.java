// flags: -XX:+StressDeopt
public class AddStressExits {
    // GRAPH: manyChecks before AddStressExits
    // CHECK-NOT: StoreRaw
    // GRAPH: manyChecks after AddStressExits
    // CHECK: StoreRaw
    // CHECK: Guard &!=0 .*\[follow@
    static int manyChecks(int[] links) {
        return follow(links, follow(links, follow(links, follow(links, follow(links, 0)))));
    }

    static int follow(int[] links, int at) {
        return links[links[links[links[links[links[links[links[at]]]]]]]];
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) manyChecks(new int[1]);
    }
}
