// java: 17
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.AllPermission;
import java.security.Permissions;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;

/** Access control finds a privileged call and its context in an optimized frame too. */
@SuppressWarnings("removal")
public class PrivilegedFrames {
    static AccessControlContext within(ProtectionDomain domain, boolean asks) {
        AccessControlContext context = domain == null ? null : new AccessControlContext(new ProtectionDomain[] {domain});
        return AccessController.doPrivileged(
                (PrivilegedAction<AccessControlContext>) () -> asks ? AccessController.getContext() : null, context);
    }

    static AccessControlContext twiceWithin(ProtectionDomain outer, ProtectionDomain inner, boolean asks) {
        return AccessController.doPrivileged((PrivilegedAction<AccessControlContext>) () -> within(inner, asks),
                new AccessControlContext(new ProtectionDomain[] {outer}));
    }

    public static void main(String[] args) {
        Permissions all = new Permissions();
        all.add(new AllPermission());
        ProtectionDomain[] domains = {null, new ProtectionDomain(null, all), new ProtectionDomain(null, null)};
        AccessControlContext[] first = new AccessControlContext[domains.length];
        for (int i = 0; i < first.length; i++) first[i] = within(domains[i], true);
        System.out.println(first[0].equals(first[1]) + " " + first[1].equals(first[2]));
        int same = 0;
        for (int i = 0; i < 20_000; i++) {
            AccessControlContext found = twiceWithin(domains[2], domains[i % 3], i % 50 == 0);
            if (first[i % 3].equals(found)) same++;
        }
        System.out.println(same);
    }
}
