import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import sun.misc.Unsafe;

/** Unsafe on fields, statics, arrays and native memory. */
public class UnsafeAccess {
  static long counter = 1;
  byte small = -1;
  char letter;
  float real;
  Object reference;

  static long offsetOf(Unsafe unsafe, String name) throws Exception {
    return unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField(name));
  }

  public static void main(String[] args) throws Exception {
    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);

    UnsafeAccess object = (UnsafeAccess) unsafe.allocateInstance(UnsafeAccess.class);
    System.out.println(object.small);
    unsafe.putByte(object, offsetOf(unsafe, "small"), (byte) -7);
    unsafe.putCharVolatile(object, offsetOf(unsafe, "letter"), '\ufffe');
    unsafe.putFloat(object, offsetOf(unsafe, "real"), -0.25f);
    System.out.println(unsafe.getByte(object, offsetOf(unsafe, "small")));
    System.out.println((int) unsafe.getChar(object, offsetOf(unsafe, "letter")));
    System.out.println(object.real);

    // The holder is old and the value young, so only the write barrier keeps the value alive.
    long reference = offsetOf(unsafe, "reference");
    System.gc();
    System.out.println(unsafe.compareAndSwapObject(object, reference, "other", null));
    System.out.println(unsafe.compareAndSwapObject(object, reference, null, new int[] {42}));
    for (int i = 0; i < 2000; i++) args = new String[4096];
    System.out.println(((int[]) object.reference)[0]);

    Field field = UnsafeAccess.class.getDeclaredField("counter");
    unsafe.getAndAddLong(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), 1L << 40);
    System.out.println(counter);

    long memory = unsafe.allocateMemory(8);
    unsafe.setMemory(memory, 8, (byte) 1);
    memory = unsafe.reallocateMemory(memory, 16);
    unsafe.putLong(memory + 8, -2);
    int[] ints = new int[4];
    unsafe.copyMemory(null, memory, ints, unsafe.arrayBaseOffset(int[].class), 16);
    unsafe.freeMemory(memory);
    System.out.println(Arrays.toString(ints));

    ByteBuffer bytes = ByteBuffer.allocateDirect(16).order(ByteOrder.BIG_ENDIAN);
    bytes.asIntBuffer().put(new int[] {1, 2, 3, 0x01020304});
    System.out.println(bytes.get(12) * 10 + bytes.get(15));

    for (Class<?> type : new Class<?>[] {Number.class, Runnable.class, int[].class, Class.class}) {
      try {
        unsafe.allocateInstance(type);
      } catch (ReflectiveOperationException e) {
        System.out.println(e);
      }
    }

    unsafe.unpark(Thread.currentThread());
    unsafe.park(false, 0);
    unsafe.park(false, -1);
    unsafe.park(true, 0);
    long deadline = System.currentTimeMillis() + 5;
    while (System.currentTimeMillis() < deadline) unsafe.park(true, deadline);
    System.out.println("every park returned");
  }
}
