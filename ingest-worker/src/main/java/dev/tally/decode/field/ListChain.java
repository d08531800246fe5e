package dev.tally.decode.field;

import dev.tally.mapping.ValueSource;
import java.util.ArrayList;
import java.util.List;

/** The lists that a path goes through. */
public final class ListChain {
    private ListChain() {}

    /** Outermost first: the field at index n lies in a row of level n, and its items are the rows of the next. */
    public static Field[] of(List<String> steps, Field root) {
        List<Field> lists = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).equals(ValueSource.EACH)) {
                lists.add(root.descend(steps.subList(0, i)));
            }
        }
        return lists.toArray(Field[]::new);
    }
}
