// flags: -Xcheck:jni
public class NewerJniChecked {
  public static void main(String[] args) throws Exception {
    NewerJni.main(args);
  }
}
