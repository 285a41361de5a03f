// flags: -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,SampledStacks::shift
/** Optimized code with no slots in its frame calls a stub, which calls the C library. */
public class SampledLeafCaller {
  public static void main(String[] args) {
    int[] small = new int[100];
    for (int i = 0; i < 50_000; i++) SampledStacks.shift(small);
    SampledStacks.checkLeaf();
  }
}
