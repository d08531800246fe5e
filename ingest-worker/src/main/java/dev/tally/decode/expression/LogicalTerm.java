package dev.tally.decode.expression;

import dev.tally.decode.expression.function.ExpressionFailure;
import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** && or ||. As in CEL, an operand that decides the result outweighs another's failure, in either order. */
final class LogicalTerm implements Term {
    private final Term[] operands;
    private final List<String> texts;
    private final long decisive;
    private int decidedBy;

    /** The operands give booleans. */
    LogicalTerm(boolean isOr, List<Term> operands, List<String> texts) {
        this.operands = operands.toArray(Term[]::new);
        this.texts = texts;
        decisive = isOr ? 1 : 0;
    }

    @Override
    public int evaluate(Cells cells, RawRecord record) throws Rejection {
        ExpressionFailure failure = null;
        int cell = CellLookup.NONE;
        for (decidedBy = 0; decidedBy < operands.length; decidedBy++) {
            try {
                cell = operands[decidedBy].evaluate(cells, record);
                if (cells.value(cell) == decisive) {
                    return cell;
                }
            } catch (ExpressionFailure e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return cell;
    }

    /** The text of the operand that decided the last result alone, if one did. */
    @Nullable
    String decidingOperand() {
        return decidedBy < operands.length ? texts.get(decidedBy) : null;
    }
}
