import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;

/** Links a switch with a label that 25 takes only as a preview. An image has linked other switches. */
public class PreviewSwitch {
  public static void main(String[] args) throws Exception {
    MethodType type = MethodType.methodType(int.class, Object.class, int.class);
    try {
      Class.forName("java.lang.runtime.SwitchBootstraps")
          .getMethod("typeSwitch", MethodHandles.Lookup.class, String.class, MethodType.class, Object[].class)
          .invoke(null, MethodHandles.lookup(), "typeSwitch", type, new Object[] {1L});
      System.out.println("linked");
    } catch (InvocationTargetException refusal) {
      System.out.println("refused");
    }
  }
}
