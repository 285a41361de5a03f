import java.security.spec.AlgorithmParameterSpec;
import java.util.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** AES in each mode and key size, in random pieces, in place too, and as counters carry. */
public class CipherRoutines {
  static final Random RANDOM = new Random(3);

  static byte[] draw(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static byte[] inPieces(Cipher cipher, byte[] input) throws Exception {
    byte[] output = new byte[input.length + 32];
    int read = 0, written = 0;
    while (read < input.length) {
      int piece = Math.min(input.length - read, RANDOM.nextInt(RANDOM.nextBoolean() ? 20 : 500));
      written += cipher.update(input, read, piece, output, written);
      read += piece;
    }
    return Arrays.copyOf(output, written + cipher.doFinal(output, written));
  }

  public static void main(String[] args) throws Exception {
    for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding")) {
      Cipher cipher = Cipher.getInstance("AES/" + mode);
      long sum = 0;
      for (int round = 0; round < 12; round++) {
        SecretKeySpec key = new SecretKeySpec(draw(16 + round % 3 * 8), "AES");
        byte[] iv = draw(16), plain = draw(RANDOM.nextInt(1200));
        Arrays.fill(iv, round % 4 * 4, 15, (byte) -1);
        iv[15] |= 0xe0;
        AlgorithmParameterSpec start =
            mode.startsWith("GCM") ? new GCMParameterSpec(128, iv)
                : mode.startsWith("ECB") ? null : new IvParameterSpec(iv);
        cipher.init(Cipher.ENCRYPT_MODE, key, start);
        byte[] secret = inPieces(cipher, plain);
        for (byte b : secret) sum = sum * 1_000_003 + b;
        cipher.init(Cipher.DECRYPT_MODE, key, start);
        if (!Arrays.equals(inPieces(cipher, secret), plain)) throw new AssertionError(mode);
        cipher.init(Cipher.DECRYPT_MODE, key, start);
        int length = cipher.doFinal(secret, 0, secret.length, secret, 0);
        if (!Arrays.equals(Arrays.copyOf(secret, length), plain)) throw new AssertionError(mode);
      }
      System.out.println(mode + " " + sum);
    }
    Cipher other = Cipher.getInstance("DES/CTR/NoPadding");
    other.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(draw(8), "DES"), new IvParameterSpec(draw(8)));
    System.out.println("DES " + HexFormat.of().formatHex(other.doFinal(draw(20))));
  }
}
