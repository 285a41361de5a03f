// modes: default
/** An id that has outlived its class is refused, or names another method, whatever lies there now. */
public class StaleMethodIds {
    public static void main(String[] args) throws Exception {
        Redefiner.remember(StaleMethodIds.class.getMethod("main", String[].class));
        System.out.println(Redefiner.namesNearRemembered().contains(" main "));
    }
}
