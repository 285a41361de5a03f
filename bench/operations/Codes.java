import java.nio.ByteBuffer;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.Function;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import java.util.zip.Deflater;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Checksums, digests, ciphers, signatures and compression, mostly of 4 KB. */
class Codes extends Group {
    final byte[] data = new byte[4096];
    final byte[] output = new byte[8192];

    private void checksum(String name, Checksum sum) throws Throwable {
        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
        time(name, n -> { for (int i = 0; i < n; i++) sum.update(data); return sum.getValue(); });
        sum.reset();
        time(name + "-short", n -> { for (int i = 0; i < n; i++) sum.update(data, 0, 24); return sum.getValue(); });
        sum.reset();
        time(name + "-direct", n -> { for (int i = 0; i < n; i++) sum.update(direct.clear()); return sum.getValue(); });
    }

    private void cipher(String name, String algorithm, int nonceBytes, Function<byte[], AlgorithmParameterSpec> parameters)
            throws Throwable {
        Cipher cipher = Cipher.getInstance(algorithm);
        SecretKeySpec key = new SecretKeySpec(data, 0, 32, algorithm.split("[/-]")[0]);
        ByteBuffer nonce = ByteBuffer.allocate(nonceBytes);
        time(name, n -> {
            for (int i = 0; i < n; i++) {
                cipher.init(Cipher.ENCRYPT_MODE, key, parameters.apply(nonce.putInt(0, nonce.getInt(0) + 1).array()));
                cipher.doFinal(data, 0, data.length, output);
            }
            return Arrays.hashCode(Arrays.copyOf(output, 64));
        });
    }

    private void signature(String name, String keys, String algorithm) throws Throwable {
        KeyPair[] pair = new KeyPair[1];
        Signature signature = Signature.getInstance(algorithm);
        time(name, n -> {
            if (pair[0] == null) pair[0] = KeyPairGenerator.getInstance(keys).generateKeyPair();
            for (int i = 0; i < n; i++) {
                signature.initSign(pair[0].getPrivate());
                signature.update(data, 0, 32);
                escaped = signature.sign();
            }
            return n;
        });
    }

    @Override
    void measure() throws Throwable {
        checksums();
        digests();
        ciphers();
    }

    private void checksums() throws Throwable {
        for (int i = 0; i < data.length; i++) data[i] = (byte) (i * i >> 5);
        checksum("crc32", new CRC32());
        checksum("crc32c", new CRC32C());
        checksum("adler32", new Adler32());
        byte[] encoded = Base64.getEncoder().encode(data);
        Deflater deflater = new Deflater(1);
        time("base64-encode", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Base64.getEncoder().encode(data, output);
            return s;
        });
        time("base64-decode", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Base64.getDecoder().decode(encoded, output);
            return s;
        });
        time("deflate", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                deflater.reset(); deflater.setInput(data); deflater.finish(); s += deflater.deflate(output);
            }
            return s;
        });
    }

    private void digests() throws Throwable {
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            time(name.toLowerCase(), n -> { for (int i = 0; i < n; i++) digest.update(data); return digest.digest()[0]; });
        }
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(data, 0, 32, "HmacSHA256"));
        time("hmac-short", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) { mac.update(data, 0, 40); s += mac.doFinal()[0]; }
            return s;
        });
    }

    private void ciphers() throws Throwable {
        cipher("aes-ecb", "AES/ECB/NoPadding", 4, nonce -> null);
        cipher("aes-cbc", "AES/CBC/NoPadding", 16, IvParameterSpec::new);
        cipher("aes-ctr", "AES/CTR/NoPadding", 16, IvParameterSpec::new);
        cipher("aes-gcm", "AES/GCM/NoPadding", 12, nonce -> new GCMParameterSpec(128, nonce));
        cipher("chacha-poly", "ChaCha20-Poly1305", 12, IvParameterSpec::new);
        signature("ecdsa", "EC", "SHA256withECDSA");
        signature("ed25519", "Ed25519", "Ed25519");
    }
}
