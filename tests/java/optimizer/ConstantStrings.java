// flags: -Xbatch
/** Strings against constants of each inlined shape, differing at each place. */
public class ConstantStrings {
  static int classify(String text) {
    if (text.equals("")) return 0;
    if (text.equals("a")) return 1;
    if ("ab".equals(text)) return 2;
    if (text.equals("abc")) return 3;
    if (text.equals("abcd")) return 4;
    if (text.equals("abcdefg")) return 5;
    if ("abcdefgh".equals(text)) return 6;
    if (text.equals("abcdefghi")) return 7;
    if (text.equals("abcdefghijklmnop")) return 8;
    if (text.equals("abcdefghijklmnopq")) return 9;
    return text.equals("\u6261") ? 10 : 11;
  }

  public static void main(String[] args) {
    int[] counts = new int[12];
    for (int round = 0; round < 19 * 19 * 60; round++) {
      char[] chars = "abcdefghijklmnopqr".substring(0, round % 19).toCharArray();
      int changed = round / 19 % 19;
      if (changed < chars.length) chars[changed] ^= 0x80;
      counts[classify(round % 1000 == 0 ? new String(new char[] {0x6261}) : new String(chars))]++;
    }
    System.out.println(java.util.Arrays.toString(counts));
  }
}
