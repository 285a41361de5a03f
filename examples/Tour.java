import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A short tour. Run from source, so javac itself runs on Siphon first. */
public class Tour {
    record Planet(String name, int moons) {}

    public static void main(String[] args) {
        System.out.printf("Java %s on %s%n", Runtime.version(), System.getProperty("java.vm.name"));

        var planets = List.of(new Planet("Venus", 0), new Planet("Earth", 1), new Planet("Mars", 2));
        System.out.println("Streams:   " + planets.stream().filter(p -> p.moons() > 0).toList());

        var primes = CompletableFuture.supplyAsync(
                () -> IntStream.range(2, 1_000_000).filter(Tour::isPrime).count());
        System.out.println("Threads:   " + primes.join() + " primes below a million");

        var garbage = new WeakReference<>(new byte[1 << 20]);
        System.gc();
        System.out.println("Collector: the unreachable array is " + (garbage.get() == null ? "gone" : "kept"));
    }

    static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) return false;
        }
        return true;
    }
}
