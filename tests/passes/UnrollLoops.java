// flags: -XX:-UseSuperWord
public class UnrollLoops {
    // GRAPH: hash after UnrollLoops
    // CHECK: loop from
    // CHECK: LoadElement
    // CHECK-NOT: Branch
    // CHECK: LoadElement
    // CHECK-NOT: Branch
    // CHECK: LoadElement
    // CHECK-NOT: Branch
    // CHECK: LoadElement
    // CHECK: loop from
    // CHECK: LoadElement
    // CHECK-NOT: LoadElement
    static int hash(int[] array) {
        int hash = 0;
        for (int i = 0; i < array.length; i++) hash = hash * 31 + array[i];
        return hash;
    }

    // GRAPH: search after UnrollLoops
    // CHECK: LoadElement
    // CHECK: LoadElement
    // CHECK: LoadElement
    // CHECK: LoadElement
    // CHECK: LoadElement
    // CHECK-NOT: LoadElement
    static int search(int[] array, int wanted) {
        for (int i = 0; i < array.length; i++) {
            if (array[i] == wanted) return i;
        }
        return -1;
    }

    // GRAPH: brief after UnrollLoops
    // CHECK: LoadElement
    // CHECK-NOT: LoadElement
    static int brief(int[] array) {
        int hash = 0;
        for (int i = 0; i < array.length; i++) hash = hash * 31 + array[i];
        return hash;
    }

    public static void main(String[] args) {
        int[] array = new int[100];
        array[90] = 1;
        for (int i = 0; i < 1000; i++) {
            hash(array);
            search(array, 1 + i % 2);
            brief(new int[3]);
        }
    }
}
