import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;

/** Checksums, digests and Base64 of seeded data, cut at random places. */
public class CodingRoutines {
  static final Random RANDOM = new Random(2);

  static byte[] draw(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static long mix(long sum, byte[] bytes) {
    for (byte b : bytes) sum = sum * 1_000_003 + b;
    return sum;
  }

  public static void main(String[] args) throws Exception {
    byte[] data = draw(20_000);
    Arrays.fill(data, 5_000, 17_000, (byte) -1);
    ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
    for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
      for (int length = 0; length < 300; length++) {
        checksum.update(data, RANDOM.nextInt(99), length);
        checksum.update(RANDOM.nextInt());
        checksum.update(direct.limit(length + 7).position(7));
      }
      checksum.update(data);
      System.out.println(checksum.getClass().getSimpleName() + " " + checksum.getValue());
    }
    for (String name : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512".split(" ")) {
      MessageDigest digest = MessageDigest.getInstance(name);
      long sum = 0;
      for (int i = 0; i < 20; i++) {
        digest.update(data, RANDOM.nextInt(99), RANDOM.nextInt(600));
        sum = mix(sum, digest.digest(draw(i)));
      }
      System.out.println(name + " " + sum);
    }
    Base64.Encoder[] encoders = {Base64.getEncoder(), Base64.getUrlEncoder(), Base64.getMimeEncoder()};
    Base64.Decoder[] decoders = {Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()};
    for (int kind = 0; kind < 3; kind++) {
      long sum = 0;
      for (int length = 1; length < 130; length++) {
        byte[] plain = draw(length), text = encoders[kind].encode(plain);
        if (!Arrays.equals(decoders[kind].decode(text), plain)) throw new AssertionError(length);
        sum = mix(sum, text);
        text[RANDOM.nextInt(text.length)] = (byte) RANDOM.nextInt();
        try {
          sum = mix(sum, decoders[kind].decode(text));
        } catch (IllegalArgumentException e) {
          sum = mix(sum, e.getMessage().getBytes());
        }
      }
      System.out.println("Base64 " + kind + " " + sum);
    }
  }
}
