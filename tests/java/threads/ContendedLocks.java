/** Threads fight for locks whose objects move, get hashes and share the VM's queues. */
public class ContendedLocks {
    static class Account {
        long balance;
        Object receipt;

        synchronized long add(long amount) {
            synchronized (this) {
                receipt = new long[] {balance};
                return balance += amount;
            }
        }
    }

    static int count;

    static synchronized void count(boolean lingers) throws InterruptedException {
        int seen = count;
        if (lingers) Thread.sleep(1);
        count = seen + 1;
    }

    public static void main(String[] args) throws Exception {
        Account[] accounts = new Account[4];
        for (int i = 0; i < accounts.length; i++) accounts[i] = new Account();
        int[] hashes = new int[accounts.length];
        Crew.together(6, number -> {
            for (int i = 0; i < 4000; i++) {
                int index = (i + number) % (accounts.length - 1);
                synchronized (accounts[index]) {
                    accounts[index].add(-i);
                    accounts[index + 1].add(i + 1);
                    if (i == 1000 + number) System.gc();
                    if (i < 500) continue;
                    if (hashes[index] == 0) hashes[index] = accounts[index].hashCode();
                    if (hashes[index] != accounts[index].hashCode()) throw new AssertionError();
                }
                count(i % 1000 == 0);
            }
        });
        for (Account account : accounts) System.out.println(account.balance);
        System.out.println(count);
    }
}
