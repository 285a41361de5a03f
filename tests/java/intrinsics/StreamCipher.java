import java.util.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** ChaCha20 and Poly1305 in random pieces, as the counter wraps, and with the largest words. */
public class StreamCipher {
  public static void main(String[] args) throws Exception {
    for (String name : List.of("ChaCha20", "ChaCha20-Poly1305")) {
      long sum = 0;
      for (int round = 0; round < 24; round++) {
        SecretKeySpec key = new SecretKeySpec(CipherRoutines.draw(32), "ChaCha20");
        byte[] nonce = CipherRoutines.draw(12);
        byte[] plain = CipherRoutines.draw(CipherRoutines.RANDOM.nextInt(2400));
        Cipher cipher = Cipher.getInstance(name);
        if (name.equals("ChaCha20")) {
          cipher.init(Cipher.ENCRYPT_MODE, key, new ChaCha20ParameterSpec(nonce, 3 - round));
        } else {
          cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(nonce));
          byte[] header = new byte[37 * round];
          Arrays.fill(header, (byte) -1);
          cipher.updateAAD(header);
        }
        for (byte b : CipherRoutines.inPieces(cipher, plain)) sum = sum * 1_000_003 + b;
      }
      System.out.println(name + " " + sum);
    }
  }
}
