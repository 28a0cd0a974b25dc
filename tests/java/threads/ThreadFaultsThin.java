// winnow-flags: -XX:Locking=thin
// stress: 4m
public class ThreadFaultsThin {
    public static void main(String[] args) throws Exception {
        ThreadFaults.main(args);
    }
}
