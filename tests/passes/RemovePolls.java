public class RemovePolls {
    // GRAPH: counted before RemovePolls
    // CHECK: loop from
    // CHECK: Poll
    // GRAPH: counted after RemovePolls
    // CHECK: Guard <= i\d+ 65536
    // CHECK: loop from
    // CHECK-NOT: Poll
    static int counted(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[i];
        return sum;
    }

    // GRAPH: unbounded after RemovePolls
    // CHECK: loop from
    // CHECK: Poll
    static int unbounded(int[] links) {
        int at = 0;
        while (links[at] != 0) at = links[at];
        return at;
    }

    // GRAPH: lengthy after RemovePolls
    // CHECK: loop from
    // CHECK: Poll
    static int lengthy(int turns) {
        int hash = 1;
        for (int i = 0; i < turns; i++) hash = hash * 31 + i;
        return hash;
    }

    // GRAPH: withRoutine after RemovePolls
    // CHECK: loop from
    // CHECK: Poll
    static void withRoutine(int[] array) {
        for (int i = 0; i < 20; i++) java.util.Arrays.fill(array, i);
    }

    public static void main(String[] args) {
        int[] links = {2, 3, 1, 0};
        for (int i = 0; i < 1000; i++) {
            counted(links);
            unbounded(links);
            lengthy(4);
            withRoutine(new int[4]);
        }
    }
}
