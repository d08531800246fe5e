package dev.tally.decode.expression;

import dev.tally.decode.expression.function.ExpressionFailure;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.ComputedValue;
import dev.tally.decode.field.Field;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One expression of a topic, which all the counters that have it share. */
final class CompiledExpression implements ComputedValue {
    private static final int SHOWN_ITEMS = 10;

    private final String name;
    private final Term term;
    private final int cell;
    /** Absent until the expression has been evaluated for the current record. */
    private final int evaluatedCell;

    private @Nullable Rejection rejection;

    CompiledExpression(String text, String key, Term term, Field root) {
        name = key + " " + RejectionMessages.quote(text);
        this.term = term;
        cell = root.addCell();
        evaluatedCell = root.addCell();
    }

    @Override
    public int cell() {
        return cell;
    }

    @Override
    public void compute(Cells cells, RawRecord record) throws Rejection {
        if (cells.type(evaluatedCell) == Cells.ABSENT) {
            cells.set(evaluatedCell, Cells.BOOLEAN, 1);
            rejection = null;
            try {
                cells.copy(term.evaluate(cells, record), cell);
                if (cells.isExplaining()) {
                    cells.explain(name + " is " + describe(cells));
                }
            } catch (ExpressionFailure e) {
                rejection = new Rejection(Rejection.Reason.BAD_EXPRESSION, name + " fails: " + e.getMessage());
            } catch (Rejection e) {
                rejection = e;
            }
        }
        if (rejection != null) {
            throw rejection;
        }
    }

    private String describe(Cells cells) {
        if (cells.type(cell) == Cells.LIST) {
            List<String> items = new ArrayList<>();
            for (int row = cells.next(cell); row != Cells.ROOT && items.size() <= SHOWN_ITEMS; row = cells.next(row)) {
                items.add(items.size() == SHOWN_ITEMS ? "..." : cells.show(row + Cells.ROW_HEADER));
            }
            return items.toString();
        }
        String operand = term instanceof LogicalTerm logical ? logical.decidingOperand() : null;
        return cells.type(cell) == Cells.ABSENT
                ? "missing"
                : cells.show(cell) + (operand == null ? "" : ", because of " + RejectionMessages.quote(operand));
    }
}
