// winnow-flags: -XX:Locking=fat
// stress: 4m
public class ThreadFaultsFat {
    public static void main(String[] args) throws Exception {
        ThreadFaults.main(args);
    }
}
