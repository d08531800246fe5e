package dev.tally.store.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Where in a partition the schema registry said that there is no such schema. That is the one verdict on a record that
 * does not follow from the log and the mapping, as the schema may be imported later, so a recount takes it from here.
 */
public record SchemaRefusals(List<Run> runs) {
    public static final SchemaRefusals NONE = new SchemaRefusals(List.of());

    /** Junk that looks framed names endless schemas. Past the limit they share one run, under {@link #UNREAD}. */
    private static final int MOST_RUNS = 64;

    /** Stands for every schema that had no {@link #READ} note by then. Real schemas are few, so this stays exact. */
    private static final String UNREAD = "?";

    /** Before a schema, it makes the run a note that the record at its offset was read. */
    private static final String READ = "+";

    /** Release 0.1.0's run past the limit, which does not say which schemas it stands for. */
    private static final String UNLISTED = "*";

    private static final String ENDED = ":ended";

    /** Every record of this schema from the first offset to the last was refused. If it ended, a later one was read. */
    public record Run(String schema, long first, long last, boolean ended) {
        boolean isOpenFor(String wanted) {
            return !ended && schema.equals(wanted);
        }
    }

    static SchemaRefusals parse(String text) {
        return new SchemaRefusals(Arrays.stream(text.split(" ", -1))
                .filter(run -> !run.isEmpty())
                .map(run -> run.split(":", -1))
                .map(parts -> new Run(parts[0], Long.parseLong(parts[1]), Long.parseLong(parts[2]), parts.length > 3))
                .toList());
    }

    public String text() {
        return runs.stream()
                .map(run -> run.schema() + ":" + run.first() + ":" + run.last() + (run.ended() ? ENDED : ""))
                .collect(Collectors.joining(" "));
    }

    /** Offsets ascend. */
    public SchemaRefusals with(String schema, long offset) {
        int index = indexOf(schema);
        boolean shared = index < 0 && runs.size() >= MOST_RUNS && !wasRead(schema, offset);
        index = shared ? indexOf(UNREAD) : index;
        List<Run> more = new ArrayList<>(runs);
        if (index < 0) {
            more.add(new Run(shared ? UNREAD : schema, offset, offset, false));
        } else {
            more.set(index, new Run(runs.get(index).schema(), runs.get(index).first(), offset, false));
        }
        return new SchemaRefusals(List.copyOf(more));
    }

    /** The record at the offset was read, so no later refusal may stretch a run of its schema over it. */
    public SchemaRefusals read(String schema, long offset) {
        int open = indexOf(schema);
        if (open < 0 && (indexOf(UNREAD) < 0 || wasRead(schema, offset))) {
            return this;
        }
        List<Run> more = new ArrayList<>(runs);
        if (open >= 0) {
            more.set(
                    open, new Run(schema, runs.get(open).first(), runs.get(open).last(), true));
        }
        more.add(new Run(READ + schema, offset, offset, false));
        return new SchemaRefusals(List.copyOf(more));
    }

    private boolean wasRead(String schema, long upTo) {
        for (Run run : runs) {
            if (run.first() <= upTo
                    && run.schema().startsWith(READ)
                    && run.schema().equals(READ + schema)) {
                return true;
            }
        }
        return false;
    }

    private int indexOf(String schema) {
        for (int i = 0; i < runs.size(); i++) {
            if (runs.get(i).isOpenFor(schema)) {
                return i;
            }
        }
        return -1;
    }

    public SchemaRefusals below(long offset) {
        return new SchemaRefusals(runs.stream()
                .filter(run -> run.first() < offset)
                .map(run -> new Run(run.schema(), run.first(), Math.min(run.last(), offset - 1), run.ended()))
                .toList());
    }

    public boolean covers(String schema, long offset) {
        return lists(schema, offset) || (lists(UNREAD, offset) && !wasRead(schema, offset));
    }

    private boolean lists(String schema, long offset) {
        for (Run run : runs) {
            if (run.first() <= offset && offset <= run.last() && run.schema().equals(schema)) {
                return true;
            }
        }
        return false;
    }

    /** Also true where an {@link #UNLISTED} run leaves it open. */
    public boolean mayCover(String schema, long offset) {
        return covers(schema, offset) || lists(UNLISTED, offset);
    }

    /** Whether both give the same verdict on every record below the offset. Where they first part, one has a new entry. */
    boolean agreesWith(SchemaRefusals other, long offset) {
        return equals(other) || (isBorneOutBy(other, offset) && other.isBorneOutBy(this, offset));
    }

    private boolean isBorneOutBy(SchemaRefusals other, long offset) {
        return runs.stream()
                .filter(run -> run.first() < offset)
                .allMatch(run -> run.schema().startsWith(READ)
                        ? !other.covers(run.schema().substring(READ.length()), run.first())
                        : other.covers(run.schema(), run.first()));
    }
}
