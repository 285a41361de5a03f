import java.security.*;

/** The stack walk behind AccessController, also once the privileged call is hot. */
@SuppressWarnings("removal")
public class AccessContexts {
  // The default policy lets every class read this property.
  static final Permission PERMISSION = new java.util.PropertyPermission("java.version", "read");

  static boolean isAllowed() {
    try {
      AccessController.checkPermission(PERMISSION);
      return true;
    } catch (AccessControlException e) {
      return false;
    }
  }

  public static void main(String[] args) throws Exception {
    ProtectionDomain powerless = new ProtectionDomain(null, new Permissions());
    AccessControlContext confined = new AccessControlContext(new ProtectionDomain[] {powerless});
    PrivilegedAction<Boolean> check = AccessContexts::isAllowed;
    PrivilegedAction<Boolean> nested = () -> AccessController.doPrivileged(check);
    System.out.println(isAllowed());
    System.out.println(AccessController.doPrivileged(check, confined));
    System.out.println(AccessController.doPrivileged(nested, confined));

    PrivilegedAction<Thread> spawn = () -> new Thread(() -> System.out.println(isAllowed()));
    Thread heir = AccessController.doPrivileged(spawn, confined);
    heir.start();
    heir.join();

    PrivilegedAction<AccessControlContext> capture = AccessController::getContext;
    AccessControlContext first = AccessController.doPrivileged(capture, confined);
    int same = 0;
    for (int i = 0; i < 6000; i++) {
      if (AccessController.doPrivileged(capture, confined).equals(first)) same++;
    }
    System.out.println(same);
    System.out.println(first.equals(AccessController.getContext()));
  }
}
