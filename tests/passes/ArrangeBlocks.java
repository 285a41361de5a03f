public class ArrangeBlocks {
    ArrangeBlocks next;

    // The latch repeats the header's test, and so goes back to the aligned body.
    // GRAPH: rotates after ArrangeBlocks
    // CHECK: loop$
    // CHECK: Branch
    // CHECK: aligned$
    // CHECK-NOT: Goto
    // CHECK: Branch
    // CODE: rotates
    // CHECK: test
    // CHECK-NOT: jmp
    // CHECK: test
    // CHECK: jnz
    // CHECK: ret
    static int rotates(ArrangeBlocks list) {
        int length = 0;
        for (; list != null; list = list.next) length++;
        return length;
    }

    // GRAPH: emptyArmIsGone after AllocateRegisters
    // CHECK: Goto
    // CHECK: Goto
    // GRAPH: emptyArmIsGone after ArrangeBlocks
    // CHECK: Branch
    // CHECK: Goto
    // CHECK-NOT: Goto
    static void emptyArmIsGone(int[] counts, int i) {
        counts[2] = 0;
        if (i % 2 == 0) counts[0]++;
        counts[1] += i;
    }

    public static void main(String[] args) {
        ArrangeBlocks list = null;
        for (int i = 0; i < 1000; i++) {
            if (i < 10) {
                ArrangeBlocks first = new ArrangeBlocks();
                first.next = list;
                list = first;
            }
            rotates(list);
            emptyArmIsGone(new int[3], i);
        }
    }
}
