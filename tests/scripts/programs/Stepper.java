import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** Debugs {@link Stepped} through the JDK's own interface. Arguments: the VM's command. */
public class Stepper {
    static class Stepped {
        static volatile boolean isReleased;

        static int tax(int price) {
            int rate = 20;
            return price * rate / 100;
        }

        static int total(int price) {
            int tax = tax(price);
            return price + tax;
        }

        static void warm() {}

        static void dawdle() {
            while (!isReleased) Thread.onSpinWait();
        }

        public static void main(String[] args) throws Exception {
            int sum = 0;
            for (int i = 0; i < 2_000_000; i++) sum += total(i & 255);
            warm();
            System.out.println("total " + total(100));
            Thread releaser = new Thread(() -> isReleased = new Scanner(System.in).hasNext());
            releaser.start();
            dawdle();
            System.out.println("ran on after " + sum);
        }
    }

    static VirtualMachine vm;

    static <T extends Event> T until(EventRequest request, Class<T> kind) throws Exception {
        request.enable();
        vm.resume();
        while (true) {
            for (Event event : vm.eventQueue().remove()) {
                if (event.request() != request) continue;
                vm.eventRequestManager().deleteEventRequest(request);
                return kind.cast(event);
            }
        }
    }

    static ThreadReference runTo(ReferenceType type, String method) throws Exception {
        var request = vm.eventRequestManager().createBreakpointRequest(type.methodsByName(method).get(0).location());
        return until(request, BreakpointEvent.class).thread();
    }

    static StepRequest step(ThreadReference thread, int depth) {
        return vm.eventRequestManager().createStepRequest(thread, StepRequest.STEP_LINE, depth);
    }

    static void show(String title, ThreadReference thread) throws Exception {
        StackFrame frame = thread.frame(0);
        Map<String, Value> values = new TreeMap<>();
        for (LocalVariable variable : frame.visibleVariables()) values.put(variable.name(), frame.getValue(variable));
        System.out.println(title + ": " + frame.location().method().name() + " " + values);
    }

    public static void main(String[] args) throws Exception {
        var connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(each -> each.transport().name().equals("dt_socket")).findFirst().orElseThrow();
        var settings = connector.defaultArguments();
        settings.get("localAddress").setValue("127.0.0.1");
        String address = connector.startListening(settings);
        List<String> command = new ArrayList<>(List.of(args));
        command.add("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1" + address.substring(address.lastIndexOf(':')));
        command.add(Stepped.class.getName());
        Process program = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            vm = connector.accept(settings);
            vm.eventQueue().remove();
            debug();
            program.getOutputStream().write("go\n".getBytes());
            program.getOutputStream().close();
            program.getInputStream().transferTo(System.out);
            System.out.println("exit " + program.waitFor());
        } finally {
            program.destroyForcibly();
        }
    }

    static void debug() throws Exception {
        ClassPrepareRequest prepared = vm.eventRequestManager().createClassPrepareRequest();
        prepared.addClassFilter(Stepped.class.getName());
        ClassType type = (ClassType) until(prepared, ClassPrepareEvent.class).referenceType();
        runTo(type, "warm");
        ThreadReference main = runTo(type, "total");
        until(step(main, StepRequest.STEP_INTO), StepEvent.class);
        until(step(main, StepRequest.STEP_OVER), StepEvent.class);
        show("stepped", main);
        main.popFrames(main.frame(0));
        show("popped", main);
        System.out.println("evaluated: " + type.invokeMethod(main, type.methodsByName("tax").get(0), List.of(vm.mirrorOf(50)), 0));
        until(step(main, StepRequest.STEP_OVER), StepEvent.class);
        main.frame(0).setValue(main.frame(0).visibleVariableByName("tax"), vm.mirrorOf(7));
        show("changed", main);

        // The step cannot end before the debugger has gone.
        step(runTo(type, "dawdle"), StepRequest.STEP_OVER).enable();
        vm.resume();
        vm.dispose();
    }
}
