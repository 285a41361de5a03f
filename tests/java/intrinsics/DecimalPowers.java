public class DecimalPowers {
    static int countMisses(int exponent) {
        double nearest = Double.parseDouble("1e" + exponent);
        return (Math.pow(10, exponent) == nearest ? 0 : 1)
                + (Math.pow(-10, exponent) == (exponent % 2 == 0 ? nearest : -nearest) ? 0 : 1)
                + (Math.pow(10, 23) == 1e23 ? 0 : 1);
    }

    public static void main(String[] args) {
        int misses = 0;
        for (int exponent = -330; exponent <= 315; exponent++) misses += countMisses(exponent);
        for (int zeros = 2; zeros <= 22; zeros++) {
            double base = Double.parseDouble("1e" + zeros);
            for (int exponent = -330 / zeros; exponent <= 315 / zeros; exponent++) {
                double nearest = Double.parseDouble("1e" + zeros * exponent);
                if (Math.pow(base, exponent) != nearest) misses++;
                if (Math.pow(-base, exponent) != (exponent % 2 == 0 ? nearest : -nearest)) misses++;
            }
        }
        System.out.println("misses " + misses);
        System.out.println((float) Math.pow(10, 1.5) + " " + Math.pow(-10, 1.5) + " " + Math.pow(10, Double.NaN));
    }
}
