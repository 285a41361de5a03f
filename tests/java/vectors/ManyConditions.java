// flags: -Xbatch
import java.util.Arrays;

/** The vectorizer must not follow each of the paths through a turn, of which there are 2^29. */
public class ManyConditions {
  static void permuteBits(int[] from, int[] to) {
    for (int i = 0; i < from.length; i++) {
      int v = from[i];
      if (v == 0) continue;
      int r = 0;
      if ((v & 1 << 0) != 0) r |= 1 << 3;
      if ((v & 1 << 1) != 0) r |= 1 << 10;
      if ((v & 1 << 2) != 0) r |= 1 << 17;
      if ((v & 1 << 3) != 0) r |= 1 << 24;
      if ((v & 1 << 4) != 0) r |= 1 << 0;
      if ((v & 1 << 5) != 0) r |= 1 << 7;
      if ((v & 1 << 6) != 0) r |= 1 << 14;
      if ((v & 1 << 7) != 0) r |= 1 << 21;
      if ((v & 1 << 8) != 0) r |= 1 << 28;
      if ((v & 1 << 9) != 0) r |= 1 << 4;
      if ((v & 1 << 10) != 0) r |= 1 << 11;
      if ((v & 1 << 11) != 0) r |= 1 << 18;
      if ((v & 1 << 12) != 0) r |= 1 << 25;
      if ((v & 1 << 13) != 0) r |= 1 << 1;
      if ((v & 1 << 14) != 0) r |= 1 << 8;
      if ((v & 1 << 15) != 0) r |= 1 << 15;
      if ((v & 1 << 16) != 0) r |= 1 << 22;
      if ((v & 1 << 17) != 0) r |= 1 << 29;
      if ((v & 1 << 18) != 0) r |= 1 << 5;
      if ((v & 1 << 19) != 0) r |= 1 << 12;
      if ((v & 1 << 20) != 0) r |= 1 << 19;
      if ((v & 1 << 21) != 0) r |= 1 << 26;
      if ((v & 1 << 22) != 0) r |= 1 << 2;
      if ((v & 1 << 23) != 0) r |= 1 << 9;
      if ((v & 1 << 24) != 0) r |= 1 << 16;
      if ((v & 1 << 25) != 0) r |= 1 << 23;
      if ((v & 1 << 26) != 0) r |= 1 << 30;
      if ((v & 1 << 27) != 0) r |= 1 << 6;
      if ((v & 1 << 28) != 0) r |= 1 << 13;
      to[i] = r;
    }
  }

  public static void main(String[] args) {
    int[] from = new int[64], to = new int[64];
    for (int i = 0; i < from.length; i++) from[i] = i % 32 == 31 ? 0 : 1 << i;
    for (int i = 0; i < 1000; i++) permuteBits(from, to);
    System.out.println(Arrays.hashCode(to));
  }
}
