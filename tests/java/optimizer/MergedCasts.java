// flags: -Xbatch

/** Where paths that have each cast a value meet, it is still the cast value. */
public class MergedCasts {
    static class Holder {
        Object held;
    }

    static class Left extends Holder {}

    static class Right extends Holder {}

    static class Impostor {
        int noReference = 0x7fff_fff1; // Where a Holder has its reference.
    }

    static int ofObject(Object object, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            Holder holder;
            if (object instanceof Left left) {
                holder = left;
            } else if (object instanceof Right right) {
                holder = right;
            } else {
                continue;
            }
            sum += holder.held instanceof String ? 1 : 0;
        }
        return sum;
    }

    static int ofArray(Object[] array, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            Holder[] holders;
            if (array instanceof Left[] lefts) {
                holders = lefts;
            } else if (array instanceof Right[] rights) {
                holders = rights;
            } else {
                continue;
            }
            sum += holders[0].held instanceof String ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) {
        Left left = new Left();
        left.held = "text";
        Right right = new Right();
        right.held = left;
        Object[][] arrays = {new Left[] {left}, new Right[] {right}, {new Impostor()}};
        int objectSum = 0;
        int arraySum = 0;
        for (int i = 0; i < 10_000; i++) {
            Object[] array = arrays[i % 20 == 19 ? 2 : i % 2];
            objectSum += ofObject(array[0], 30);
            arraySum += ofArray(array, 30);
        }
        System.out.println(objectSum + " " + arraySum);
    }
}
