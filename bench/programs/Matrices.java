// time: matrices -- 40
// tooled: tooled-matrices -- 40
/** Floating-point loops over arrays: products of square matrices. */
public class Matrices {
    static final int SIZE = 320;

    public static void main(String[] args) {
        double[][] step = new double[SIZE][SIZE];
        for (int i = 0; i < SIZE; i++) {
            for (int j = 0; j < SIZE; j++) step[i][j] = (i * 7 + j * 3) % 11 / (5.0 * SIZE);
        }
        double[][] power = step;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) power = multiply(power, step);
        System.out.println(power[1][2]);
    }

    static double[][] multiply(double[][] left, double[][] right) {
        double[][] product = new double[SIZE][SIZE];
        for (int i = 0; i < SIZE; i++) {
            for (int k = 0; k < SIZE; k++) addScaled(product[i], right[k], left[i][k]);
        }
        return product;
    }

    static void addScaled(double[] sum, double[] row, double factor) {
        for (int j = 0; j < sum.length; j++) sum[j] += factor * row[j];
    }
}
