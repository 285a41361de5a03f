import static java.nio.charset.StandardCharsets.*;

import java.nio.*;
import java.nio.charset.*;
import java.util.*;

/** String and array routines against plain loops, at every length around the vector widths. */
public class TextRoutines {
  static final Random RANDOM = new Random(1);
  static int checks;

  static void check(boolean holds, String what, Object input) {
    checks++;
    if (!holds) throw new AssertionError(what + " of " + input);
  }

  static char[] draw(int length, String alphabet) {
    char[] chars = new char[length];
    for (int i = 0; i < length; i++) chars[i] = alphabet.charAt(RANDOM.nextInt(alphabet.length()));
    return chars;
  }

  static int find(char[] text, char[] pattern, int from) {
    for (int at = from; at + pattern.length <= text.length; at++) {
      int same = 0;
      while (same < pattern.length && text[at + same] == pattern[same]) same++;
      if (same == pattern.length) return at;
    }
    return -1;
  }

  static void strings(char[] chars) {
    String text = new String(chars);
    int length = chars.length, hash = 0;
    char[] back = new char[length + 2];
    text.getChars(0, length, back, 1);
    String widened = new StringBuilder("\u2192").append(text).append(chars).toString();
    byte[] latin = text.getBytes(ISO_8859_1);
    for (int i = 0; i < length; i++) {
      char c = chars[i];
      hash = 31 * hash + c;
      check(text.charAt(i) == c && back[i + 1] == c, "chars", text);
      check(widened.charAt(1 + i) == c && widened.charAt(1 + length + i) == c, "inflate", text);
      check(latin[i] == (byte) (c > 0xff ? '?' : c), "Latin-1", text);
    }
    check(back[0] == 0 && back[length + 1] == 0, "margins", text);
    check(text.hashCode() == hash, "hash", text);
    check(widened.substring(1, 1 + length).equals(text), "compress", text);
    check(new String(text.getBytes(UTF_8), UTF_8).equals(text), "UTF-8", text);
    for (Charset charset : List.of(US_ASCII, ISO_8859_1)) {
      int fit = 0;
      while (fit < length && chars[fit] <= (charset == US_ASCII ? 0x7f : 0xff)) fit++;
      ByteBuffer out = ByteBuffer.allocate(length);
      charset.newEncoder().encode(CharBuffer.wrap(chars), out, true);
      check(out.position() == fit && Arrays.equals(out.array(), 0, fit, latin, 0, fit), "encode", text);
    }
    if (length == 0) return;
    int at = RANDOM.nextInt(length), from = RANDOM.nextInt(at + 1);
    char[] changed = chars.clone();
    changed[at] ^= 4;
    String other = new String(changed);
    check(!text.equals(other) && text.compareTo(other) == chars[at] - changed[at], "compare", text);
    check(text.compareTo(text.substring(0, at)) == length - at, "prefix", text);
    check(Arrays.mismatch(chars, changed) == at && !Arrays.equals(chars, changed), "mismatch", text);
    char[] piece = Arrays.copyOfRange(chars, at, at + 1 + RANDOM.nextInt(Math.min(40, length - at)));
    for (char[] pattern : new char[][] {piece, draw(3, "ab"), {chars[at]}, {'\u00e9'}, {'\u0161'}}) {
      int expected = find(chars, pattern, from);
      check(text.indexOf(new String(pattern), from) == expected, "indexOf", text);
      if (pattern.length == 1) check(text.indexOf(pattern[0], from) == expected, "indexOf char", text);
    }
  }

  static void arrays(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    char[] chars = draw(length, "a\uffee");
    int[] ints = RANDOM.ints(length).toArray();
    long[] longs = RANDOM.longs(length).toArray();
    int byteHash = 1, charHash = 1, intHash = 1;
    for (int i = 0; i < length; i++) {
      byteHash = 31 * byteHash + bytes[i];
      charHash = 31 * charHash + chars[i];
      intHash = 31 * intHash + ints[i];
    }
    check(Arrays.hashCode(bytes) == byteHash && Arrays.hashCode(chars) == charHash, "hash", length);
    check(Arrays.hashCode(ints) == intHash && Arrays.equals(ints, ints.clone()), "ints", length);
    int end = RANDOM.nextInt(length + 1), from = RANDOM.nextInt(end + 1);
    Arrays.fill(bytes, (byte) -3);
    Arrays.fill(chars, 'x');
    Arrays.fill(ints, -7);
    Arrays.fill(longs, -1L << 40);
    long[] before = longs.clone();
    Arrays.fill(bytes, from, end, (byte) 5);
    Arrays.fill(chars, from, end, '\ufedc');
    Arrays.fill(ints, from, end, 0x12345678);
    Arrays.fill(longs, from, end, 9);
    for (int i = 0; i < length; i++) {
      boolean inside = i >= from && i < end;
      check(bytes[i] == (inside ? 5 : -3) && chars[i] == (inside ? '\ufedc' : 'x'), "fill", length);
      check(ints[i] == (inside ? 0x12345678 : -7) && longs[i] == (inside ? 9 : -1L << 40), "fill", length);
    }
    check(Arrays.mismatch(longs, before) == (from < end ? from : -1), "mismatch", length);

    RANDOM.nextBytes(bytes);
    byte[] moved = bytes.clone();
    int to = RANDOM.nextInt(length - (end - from) + 1);
    System.arraycopy(moved, from, moved, to, end - from);
    for (int i = 0; i < length; i++) {
      check(moved[i] == bytes[i >= to && i < to + end - from ? i - to + from : i], "copy", length);
    }
  }

  static void refused(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      System.out.println(e.getClass().getName());
    }
  }

  public static void main(String[] args) {
    for (int length = 0; length < 100; length++) {
      for (String alphabet : List.of("ab", "ab\u00e9", "ab\u6161\u0161")) strings(draw(length, alphabet));
      for (char odd : length == 0 ? new char[0] : new char[] {'\u00e9', '\u0161'}) {
        char[] chars = draw(length, "ab");
        chars[RANDOM.nextInt(length)] = odd;
        strings(chars);
      }
      arrays(length);
    }
    refused(() -> Arrays.fill((int[]) null, 1));
    refused(() -> Arrays.fill(new int[4], 3, 2, 1));
    refused(() -> Arrays.fill(new long[4], -1, 2, 1));
    refused(() -> Arrays.fill(new byte[4], 0, 5, (byte) 1));
    System.out.println(Arrays.equals((byte[]) null, null) + " " + Arrays.hashCode((int[]) null));
    System.out.println(checks + " checks");
  }
}
