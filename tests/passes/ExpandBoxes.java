public class ExpandBoxes {
    // GRAPH: box before ExpandBoxes
    // CHECK: = Box
    // GRAPH: box after ExpandBoxes
    // CHECK-NOT: = Box
    // CHECK: Branch u< i\d+ 256
    // CHECK: LoadElement
    // CHECK: = New java/lang/Integer
    // CHECK: = Phi
    static Integer box(int i) { return i; }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) box(i);
    }
}
