// flags: -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=50 -XX:CompileCommand=quiet -XX:CompileCommand=inline,*::total
/** A command makes the optimizer inline a loop over an array that has never run. */
public class InlinedBeforeItsFirstCall {
    static int total(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[i];
        return sum;
    }

    static int measure(int[] array, int way) {
        return switch (way) {
            case 0 -> array.length;
            case 1 -> array[0];
            default -> total(array);
        };
    }

    public static void main(String[] args) {
        int[] array = {3, 4, 5};
        int sum = 0;
        for (int i = 0; i < 20_000; i++) sum += measure(array, i & 1);
        System.out.println(sum + " " + measure(array, 2));
    }
}
