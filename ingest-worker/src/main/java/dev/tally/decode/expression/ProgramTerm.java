package dev.tally.decode.expression;

import dev.tally.decode.expression.function.ExpressionFailure;
import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A term that CEL evaluates, unless the cache has its result for the same inputs or a simple pattern gives it. */
final class ProgramTerm implements Term {
    interface Program {
        /** Asks for each input by its index, and only if it needs it. */
        Object run(IntFunction<Object> inputs);
    }

    /** The cache is judged after this many misses, and then skipped for a while if it gave under one hit for four. */
    private static final int MISSES_JUDGED = 1 << 14;

    private static final int SKIPPED_LOOKUPS = 1 << 19;

    private final Term[] inputs;
    private final int[] inputCells;
    private final @Nullable ExpressionFailure[] inputFailures;
    private final Program program;
    private final @Nullable SimplePattern pattern;
    private final ResultCache cache;
    private final int cell;
    private final Field listItem = Field.root();
    private long hits;
    private int misses;
    private int lookupsToSkip;

    /** The pattern, if there is one, is applied to the only input. */
    ProgramTerm(List<Term> inputs, Program program, @Nullable SimplePattern pattern, ResultCache cache, Field root) {
        this.inputs = inputs.toArray(Term[]::new);
        this.program = program;
        this.pattern = pattern;
        this.cache = cache;
        inputCells = new int[inputs.size()];
        inputFailures = new ExpressionFailure[inputs.size()];
        cell = root.addCell();
    }

    @Override
    public int evaluate(Cells cells, RawRecord record) throws Rejection {
        for (int i = 0; i < inputs.length; i++) {
            try {
                inputCells[i] = inputs[i].evaluate(cells, record);
            } catch (ExpressionFailure e) {
                // It counts only if the program goes on to read this input.
                inputCells[i] = CellLookup.NONE;
                inputFailures[i] = e;
            }
        }
        // What is extracted is mostly an id, whose URL rarely repeats.
        if (pattern == null || !pattern.extract(cells, inputCells[0], cell)) {
            result(cells).writeTo(cells, cell, listItem);
        }
        return cell;
    }

    private TermResult result(Cells cells) {
        if (lookupsToSkip > 0) {
            lookupsToSkip--;
            return compute(cells);
        }
        if (!cache.setKey(cell, cells, inputCells)) {
            return compute(cells);
        }
        TermResult result = cache.get();
        if (result != null) {
            hits++;
            return result;
        }
        if (++misses == MISSES_JUDGED) {
            lookupsToSkip = 4 * hits < misses ? SKIPPED_LOOKUPS : 0;
            hits = 0;
            misses = 0;
        }
        result = compute(cells);
        cache.put(result);
        return result;
    }

    private TermResult compute(Cells cells) {
        TermResult matched = pattern == null ? null : pattern.matches(cells, inputCells[0]);
        if (matched != null) {
            return matched;
        }
        @Nullable Object[] converted = new Object[inputs.length];
        try {
            return TermResult.of(program.run(index -> {
                if (inputCells[index] == CellLookup.NONE) {
                    throw Objects.requireNonNull(inputFailures[index]);
                }
                if (converted[index] == null) {
                    converted[index] = CellValues.read(
                            cells, inputCells[index], inputs[index] instanceof FieldTerm term ? term.field() : null);
                }
                return Objects.requireNonNull(converted[index]);
            }));
        } catch (ExpressionFailure e) {
            return TermResult.failed(e);
        }
    }
}
