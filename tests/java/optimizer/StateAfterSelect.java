// flags: -Xbatch -XX:+StressDeopt

/** When a diamond becomes a Select, no frame state of one arm may stand for both. */
public class StateAfterSelect {
    static Object kept;

    static int fold(int x) {
        kept = new Object(); // With an allocation, each arm ends in a state.
        int sum = 0;
        sum = sum * 31 + ((x & 1) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 2) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 4) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 8) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 16) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 32) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 64) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 128) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 256) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 512) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 1024) != 0 ? 1 : 0);
        sum = sum * 31 + ((x & 2048) != 0 ? 1 : 0);
        return sum;
    }

    public static void main(String[] args) {
        long total = 0;
        for (int i = 0; i < 200_000; i++) total = total * 3 + fold(i * 0x9e3779b1 >>> 12);
        System.out.println(total);
    }
}
