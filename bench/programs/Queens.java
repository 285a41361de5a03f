// time: queens -- 14
// tooled: tooled-queens -- 14
// time: queens-interpreted -Xint -- 12
/** Recursion and integer arithmetic: counts the ways to place N queens. */
public class Queens {
    public static void main(String[] args) {
        System.out.println(count((1 << Integer.parseInt(args[0])) - 1, 0, 0));
    }

    static long count(int freeColumns, int leftAttacks, int rightAttacks) {
        if (freeColumns == 0) return 1;
        long total = 0;
        for (int open = freeColumns & ~(leftAttacks | rightAttacks); open != 0; open &= open - 1) {
            int column = open & -open;
            total += count(freeColumns ^ column, (leftAttacks | column) << 1, (rightAttacks | column) >> 1);
        }
        return total;
    }
}
