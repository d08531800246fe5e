package dev.tally.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Where in a partition the schema registry said that there is no such schema. That is the one verdict on a record that
 * does not follow from the log and the mapping, as the schema may be imported later, so a recount takes it from here.
 */
public record Refusals(List<Run> runs) {
    public static final Refusals NONE = new Refusals(List.of());

    /** Junk that looks framed names endless schemas. Those past the limit share one run, under {@link #UNLISTED}. */
    private static final int MOST_SCHEMAS = 64;

    private static final String UNLISTED = "*";

    private static final String ENDED = ":ended";

    /** Every record of this schema from the first offset to the last was refused. If it ended, a later one was read. */
    public record Run(String schema, long first, long last, boolean ended) {
        boolean isOpenFor(String wanted) {
            return !ended && schema.equals(wanted);
        }
    }

    static Refusals parse(String text) {
        return new Refusals(Arrays.stream(text.split(" ", -1))
                .filter(run -> !run.isEmpty())
                .map(run -> run.split(":", -1))
                .map(parts -> new Run(parts[0], Long.parseLong(parts[1]), Long.parseLong(parts[2]), parts.length > 3))
                .toList());
    }

    String text() {
        return runs.stream()
                .map(run -> run.schema() + ":" + run.first() + ":" + run.last() + (run.ended() ? ENDED : ""))
                .collect(Collectors.joining(" "));
    }

    /** Offsets ascend. */
    public Refusals with(String schema, long offset) {
        List<Run> more = new ArrayList<>(runs);
        int index = indexOf(schema);
        boolean full = runs.size() >= MOST_SCHEMAS;
        index = index < 0 && full ? indexOf(UNLISTED) : index;
        if (index < 0) {
            more.add(new Run(full ? UNLISTED : schema, offset, offset, false));
        } else {
            more.set(index, new Run(runs.get(index).schema(), runs.get(index).first(), offset, false));
        }
        return new Refusals(List.copyOf(more));
    }

    /** A record of the schema was read, so a later refusal must not stretch a run over it. */
    public Refusals ended(String schema) {
        return indexOf(schema) < 0
                ? this
                : new Refusals(runs.stream()
                        .map(run -> run.isOpenFor(schema) ? new Run(schema, run.first(), run.last(), true) : run)
                        .toList());
    }

    private int indexOf(String schema) {
        for (int i = 0; i < runs.size(); i++) {
            if (runs.get(i).isOpenFor(schema)) {
                return i;
            }
        }
        return -1;
    }

    public Refusals below(long offset) {
        return new Refusals(runs.stream()
                .filter(run -> run.first() < offset)
                .map(run -> new Run(run.schema(), run.first(), Math.min(run.last(), offset - 1), run.ended()))
                .toList());
    }

    public boolean covers(String schema, long offset) {
        for (Run run : runs) {
            if (run.first() <= offset && offset <= run.last() && run.schema().equals(schema)) {
                return true;
            }
        }
        return false;
    }

    /** Also true where too many schemas were refused to say which. */
    public boolean mayCover(String schema, long offset) {
        return covers(schema, offset) || covers(UNLISTED, offset);
    }
}
