// flags: -agentlib:debug_agent -Xbatch
import java.lang.invoke.*;
import java.util.*;

/** Breakpoints, steps, watches and exceptions, in code that was hot before the agent asked. */
public class DebuggedCode {
    static final Thread MAIN = Thread.currentThread();
    static final List<String> seen = new ArrayList<>();
    static final int WARM = 12_000;

    static class Account {
        long balance;
        static String note;

        long balance() { return balance; }
    }

    static int fee(int amount) {
        int rate = 3;
        return amount * rate / 100;
    }

    static int pay(Account account, int amount) {
        int fee = fee(amount);
        account.balance -= amount + fee;
        return fee;
    }

    static long audit(Account account) {
        return account.balance();
    }

    static final IllegalStateException FAULT = new IllegalStateException("shared");

    static int fail(int x) {
        if (x > 0) throw FAULT;
        return 0;
    }

    static int recover(int x) {
        try {
            return fail(x);
        } catch (IllegalStateException e) {
            return -1;
        }
    }

    static int rethrow(int x) {
        try {
            try {
                return fail(x);
            } catch (IllegalStateException e) {
                throw e;
            }
        } catch (RuntimeException e) {
            return -2;
        }
    }

    static int length(int[] array) {
        try {
            return array.length;
        } catch (NullPointerException e) {
            return -3;
        }
    }

    /** Makes the code hot, and then records what happens in one more call. */
    static void observe(String title, Runnable code, Runnable begin, Runnable end, int... events) {
        for (int i = 0; i < WARM; i++) code.run();
        seen.clear();
        begin.run();
        for (int event : events) Agent.enable(event, MAIN, true);
        code.run();
        for (int event : events) Agent.enable(event, MAIN, false);
        end.run();
        System.out.println(title + ": " + seen);
    }

    static void observe(String title, Runnable code, int... events) {
        observe(title, code, () -> {}, () -> {}, events);
    }

    static void atBreakpoint(String title, String method, int line, Runnable code, int... events) {
        var target = Agent.method(DebuggedCode.class, method);
        observe(title, code, () -> Agent.breakpoint(target, line, true), () -> Agent.breakpoint(target, line, false), events);
    }

    static int record(int event, String place, Object detail) {
        // The frames of this harness are left out.
        if (place.matches("(observe|enable|lambda|run).*")) return Agent.GO_ON;
        String text = place + (detail instanceof Number || detail instanceof String ? "=" + detail : "");
        String kind = switch (event) {
            case Agent.ENTRY -> "enter ";
            case Agent.EXIT -> "exit ";
            case Agent.CATCH -> "catch ";
            case Agent.FRAME_POP -> "pop ";
            default -> "";
        };
        if (event != Agent.STEP || seen.isEmpty() || !seen.get(seen.size() - 1).equals(text)) seen.add(kind + text);
        return Agent.GO_ON;
    }

    static int result;

    static void callHandle(MethodHandle handle) {
        try {
            result = (int) handle.invokeExact(200);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Account account = new Account();
        Runnable paying = () -> result = pay(account, 200);
        Agent.listener = DebuggedCode::record;

        atBreakpoint("breakpoint", "fee", 1, paying, Agent.BREAKPOINT);
        observe("steps", paying, Agent.STEP);
        observe("calls", () -> result = pay(account, 200) + recover(1), Agent.ENTRY, Agent.EXIT);
        observe("a hot native method", () -> Agent.state(MAIN), Agent.ENTRY, Agent.EXIT);
        observe("exceptions", () -> result = recover(1) + rethrow(1) + length(null), Agent.EXCEPTION, Agent.CATCH);

        var balance = Account.class.getDeclaredField("balance");
        observe("reads", () -> audit(account), () -> Agent.watch(balance, false, true), () -> Agent.watch(balance, false, false), Agent.READ);
        observe("writes", () -> { account.balance = 7; pay(account, 100); },
                () -> Agent.watch(balance, true, true), () -> Agent.watch(balance, true, false), Agent.WRITE);
        class LoadedLater {
            static void write() { Account.note = "late"; }
        }
        seen.clear();
        Agent.watch(Account.class.getDeclaredField("note"), true, true);
        Agent.enable(Agent.WRITE, null, true);
        LoadedLater.write();
        System.out.println("in a later class: " + seen);

        Agent.listener = (event, place, detail) -> {
            if (event == Agent.BREAKPOINT) {
                Agent.notifyPop(MAIN, Agent.depthOf(MAIN, place.startsWith("fee") ? "pay" : "fail"));
            }
            return record(event, place, detail);
        };
        atBreakpoint("frame pop", "fee", 0, paying, Agent.BREAKPOINT, Agent.FRAME_POP);
        atBreakpoint("frame pop by exception", "fail", 0, () -> recover(1), Agent.BREAKPOINT, Agent.FRAME_POP);

        Agent.listener = (event, place, detail) -> {
            seen.add("amount " + Agent.get(MAIN, Agent.depthOf(MAIN, "pay"), "amount"));
            Agent.set(MAIN, Agent.depthOf(MAIN, "fee"), "rate", 50);
            Agent.set(MAIN, Agent.depthOf(MAIN, "pay"), "amount", 1000);
            account.balance = 0;
            return Agent.GO_ON;
        };
        atBreakpoint("locals", "fee", 1, paying, Agent.BREAKPOINT);
        System.out.println("fee " + result + ", balance " + account.balance);

        Agent.listener = (event, place, detail) -> {
            record(event, place, detail);
            return seen.size() < 3 ? Agent.POP : 77;
        };
        atBreakpoint("popped twice, then returned early", "fee", 1, paying, Agent.BREAKPOINT);
        System.out.println("fee " + result);
        MethodHandle handle = MethodHandles.lookup().unreflect(Agent.method(DebuggedCode.class, "fee"));
        atBreakpoint("the same under a method handle", "fee", 1, () -> callHandle(handle), Agent.BREAKPOINT);
        System.out.println("fee " + result);

        Agent.listener = (event, place, detail) -> {
            record(event, place, detail);
            return seen.size() < 2 ? Agent.POP : 5;
        };
        observe("in place of an exception", () -> result = recover(1), Agent.EXCEPTION);
        System.out.println("result " + result);

        for (int i = 0; i < 500; i++) Agent.enable(Agent.EXIT, MAIN, false);
        seen.clear();
        Agent.listener = (event, place, detail) -> {
            seen.add(place);
            return Agent.GO_ON;
        };
        Agent.enable(Agent.EXIT, MAIN, true);
        Agent.enable(Agent.EXIT, MAIN, false);
        System.out.println("a hot native method that was running: " + seen);
    }
}
