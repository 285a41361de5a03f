import com.sun.tools.attach.VirtualMachine;

/** Arguments: a process, a native agent's path, and its options. */
public class AgentLoader {
    public static void main(String[] args) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(args[0]);
        vm.loadAgentPath(args[1], args[2]);
        vm.detach();
        System.out.println("loaded");
    }
}
