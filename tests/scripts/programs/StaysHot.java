/** A chain of calls that is too deep for a quick compilation to inline. */
public class StaysHot {
    static int step0(int x) { return step1(x * 31 + 0) ^ x; }
    static int step1(int x) { return step2(x * 31 + 1) ^ x; }
    static int step2(int x) { return step3(x * 31 + 2) ^ x; }
    static int step3(int x) { return step4(x * 31 + 3) ^ x; }
    static int step4(int x) { return step5(x * 31 + 4) ^ x; }
    static int step5(int x) { return step6(x * 31 + 5) ^ x; }
    static int step6(int x) { return step7(x * 31 + 6) ^ x; }
    static int step7(int x) { return step8(x * 31 + 7) ^ x; }
    static int step8(int x) { return step9(x * 31 + 8) ^ x; }
    static int step9(int x) { return step10(x * 31 + 9) ^ x; }
    static int step10(int x) { return step11(x * 31 + 10) ^ x; }
    static int step11(int x) { return step12(x * 31 + 11) ^ x; }
    static int step12(int x) { return step13(x * 31 + 12) ^ x; }
    static int step13(int x) { return step14(x * 31 + 13) ^ x; }
    static int step14(int x) { return step15(x * 31 + 14) ^ x; }
    static int step15(int x) { return step16(x * 31 + 15) ^ x; }
    static int step16(int x) { return step17(x * 31 + 16) ^ x; }
    static int step17(int x) { return step18(x * 31 + 17) ^ x; }
    static int step18(int x) { return step19(x * 31 + 18) ^ x; }
    static int step19(int x) { return step20(x * 31 + 19) ^ x; }
    static int step20(int x) { return step21(x * 31 + 20) ^ x; }
    static int step21(int x) { return step22(x * 31 + 21) ^ x; }
    static int step22(int x) { return step23(x * 31 + 22) ^ x; }
    static int step23(int x) { return step24(x * 31 + 23) ^ x; }
    static int step24(int x) { return step25(x * 31 + 24) ^ x; }
    static int step25(int x) { return step26(x * 31 + 25) ^ x; }
    static int step26(int x) { return step27(x * 31 + 26) ^ x; }
    static int step27(int x) { return step28(x * 31 + 27) ^ x; }
    static int step28(int x) { return x >>> 3; }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = Integer.parseInt(args[0]); i > 0; i--) sum += step0(i);
        System.out.println("sum " + sum);
    }
}
