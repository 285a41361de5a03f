// flags: -Xbatch -XX:+StressDeopt -XX:StressSeed=1
import java.security.MessageDigest;
import java.util.HexFormat;

/** A frame that deoptimizes after a routine has changed something must not call it again. */
public class RoutineEffects {
    public static void main(String[] args) throws Exception {
        byte[] block = new byte[64];
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            for (int i = 0; i < 40_000; i++) digest.update(block);
            System.out.println(name + " " + HexFormat.of().formatHex(digest.digest(), 0, 8));
        }
    }
}
