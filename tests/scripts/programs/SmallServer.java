/** Loads hardly a class, has one hot method, and stays until its input ends. */
public class SmallServer {
    static long work(long x) {
        for (int i = 0; i < 100; i++) x = x * 31 + i;
        return x;
    }

    public static void main(String[] arguments) throws Exception {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) sum += work(i);
        System.out.println(sum);
        System.in.read();
    }
}
