package dev.tally.decode.field;

import dev.tally.mapping.ValueSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A place in a record that some path goes through. Together these form a tree, which tells the readers what to keep
 * and in which cell of a row of {@link Cells}. The record has one row, and so has each item of a list.
 */
public final class Field {
    public final Map<String, Field> members = new HashMap<>();
    public final MemberNamePredictor names = new MemberNamePredictor(members);
    /** The record, or the list item, whose row holds this field's cell. */
    final Field owner;
    /** How many lists lie around this field. */
    final int level;

    public final int cell;
    /** What is kept of each item, if this is a list. */
    public @Nullable Field item;
    /**
     * What is kept of the members that no path names. Null unless this field is kept whole; a reader then puts each such
     * member in a row from {@link Cells#addMember}, and keeps texts at any length.
     */
    public @Nullable Field otherMembers;

    private boolean keptWhole;
    /** The number of cells in a row. Only an owner's is used. */
    int width = Cells.ROW_HEADER;

    /** Whether only splits and visitors read this, so that invalid Unicode must not reject the record. */
    public boolean tolerant;

    private Field(@Nullable Field owner, int level) {
        this.owner = owner == null ? this : owner;
        this.level = level;
        this.cell = this.owner.addCell();
    }

    public static Field root() {
        return new Field(null, 0);
    }

    public int addCell() {
        return width++;
    }

    /** Adds what the tree lacks of the path. */
    public Field descend(List<String> steps) {
        Field field = this;
        for (String step : steps) {
            field = step.equals(ValueSource.EACH) ? field.each() : field.member(step);
        }
        return field;
    }

    public void setTolerant(List<String> steps, boolean tolerant) {
        for (int i = 1; i <= steps.size(); i++) {
            descend(steps.subList(0, i)).tolerant = tolerant;
        }
    }

    /** Asks for all that lies in this field. It takes effect with {@link #finish}. */
    public void keepWhole() {
        keptWhole = true;
    }

    /** Call on the root, once the tree has every path and before a reader sees it. */
    public void finish() {
        Field anything = new Field(null, 0);
        // The cell of a member's name.
        anything.addCell();
        anything.item = anything;
        anything.otherMembers = anything;
        finish(false, anything);
    }

    private void finish(boolean inWhole, Field anything) {
        boolean whole = inWhole || keptWhole;
        members.values().forEach(member -> member.finish(whole, anything));
        if (item != null) {
            item.finish(whole, anything);
        } else if (whole) {
            item = anything;
        }
        otherMembers = whole ? anything : null;
    }

    public Field each() {
        if (item == null) {
            item = new Field(null, level + 1);
        }
        return item;
    }

    private Field member(String name) {
        return members.computeIfAbsent(name, unused -> new Field(owner, level));
    }
}
