// flags: -XX:ReservedCodeCacheSize=2500k -XX:BaselineThreshold=1
import static org.objectweb.asm.Opcodes.*;

import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Two threads keep running more code than the cache holds, from frames that stay compiled. */
public class FullCodeCache {
    static IntUnaryOperator bulky(Forge forge, int number) throws Exception {
        forge.add("Bulky" + number, Forge.OBJECT, "java/util/function/IntUnaryOperator")
                .method(ACC_PUBLIC, "applyAsInt", "(I)I", code -> {
                    code.visitVarInsn(ILOAD, 1);
                    for (int i = 0; i < 1500; i++) {
                        code.visitLdcInsn(number * 7919 + i % 50);
                        code.visitInsn(IADD);
                        code.visitVarInsn(ILOAD, 1);
                        code.visitInsn(IDIV);
                    }
                    code.visitInsn(IRETURN);
                });
        return (IntUnaryOperator) forge.initialize("Bulky" + number).getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        Forge forge = new Forge();
        IntUnaryOperator[] all = new IntUnaryOperator[60];
        for (int i = 0; i < all.length; i++) all[i] = bulky(forge, i);
        long[] sums = new long[2];
        Thread[] threads = IntStream.range(0, 2).mapToObj(id -> new Thread(() -> {
            for (int i = 0; i < 4 * all.length; i++) {
                IntUnaryOperator next = all[(i + 17 * id) % all.length];
                sums[id] += next.applyAsInt(1) + next.applyAsInt(-1) + next.applyAsInt(2);
            }
        })).toArray(Thread[]::new);
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        System.out.println(sums[0] + " " + sums[1]);
    }
}
