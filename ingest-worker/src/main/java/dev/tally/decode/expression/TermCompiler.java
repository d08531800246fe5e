package dev.tally.decode.expression;

import dev.cel.common.ast.CelExpr;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.CelTypes;
import dev.cel.common.types.OptionalType;
import dev.tally.decode.expression.function.ExpressionFailure;
import dev.tally.decode.expression.function.Operators;
import dev.tally.decode.expression.function.RegexFunctions;
import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.ComputedValue;
import dev.tally.decode.field.Field;
import dev.tally.event.Rejection;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.ValueSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Divides a topic's expressions into terms. Each operand of &&, || and ?: is a term, and so is each pattern that is
 * applied to a field. A URL that never repeats then leaves the rest of the expression to be found in the cache.
 */
final class TermCompiler {
    /**
     * A term that CEL takes as a value.
     *
     * @param optional whether CEL sees it as an optional
     */
    record Input(Term term, boolean optional) {}

    private static final Set<String> NAMING_KEYS = Set.of("entity", "event", "id", "visitor");
    private static final Set<String> SEARCHES = Set.of("startsWith", "endsWith", "contains");

    private final Field root;
    private final Function<String, @Nullable Map<String, String>> tables;
    private final CelEvaluator evaluator = new CelEvaluator();
    private final ResultCache cache = new ResultCache();
    private final Map<List<String>, ComputedValue> compiled = new HashMap<>();
    private final Set<ValueSource> inputs = new LinkedHashSet<>();

    TermCompiler(Field root, Function<String, @Nullable Map<String, String>> tables) {
        this.root = root;
        this.tables = tables;
    }

    /** @throws SettingException if the expression is wrong */
    ComputedValue compile(String text, String key) {
        return compiled.computeIfAbsent(List.of(text, key), unused -> {
            CheckedExpression checked = new CheckedExpression(text);
            checkResultType(checked, key);
            Operators.Sum sum = NAMING_KEYS.contains(key)
                    ? Operators.Sum.TEXT
                    : key.equals("count") ? Operators.Sum.NUMBER : Operators.Sum.UNKNOWN;
            return new CompiledExpression(
                    text, key, term(checked, checked.root(), key.equals(CounterRule.IF), sum), root);
        });
    }

    List<ValueSource> inputs() {
        return List.copyOf(inputs);
    }

    private static void checkResultType(CheckedExpression checked, String key) {
        CelType type = checked.type(checked.root());
        CelKind kind = (type instanceof OptionalType && !key.equals(CounterRule.IF)
                        ? type.parameters().get(0)
                        : type)
                .kind();
        boolean fits = key.equals(CounterRule.IF)
                ? kind == CelKind.DYN || kind == CelKind.BOOL
                : switch (kind) {
                    case LIST -> key.equals("entity");
                    case BOOL -> !NAMING_KEYS.contains(key) && !key.equals("count") && !key.equals("time");
                    case TIMESTAMP -> key.equals("time");
                    case MAP, DURATION, TYPE -> false;
                    default -> true;
                };
        if (!fits) {
            throw checked.fault(
                    checked.root(),
                    "the expression gives " + CelTypes.format(type)
                            + (key.equals(CounterRule.IF) ? ", not true or false" : ", which " + key + " cannot take"));
        }
    }

    private Term term(CheckedExpression checked, CelExpr part, boolean isCondition, Operators.Sum sum) {
        String function = CheckedExpression.function(part);
        List<CelExpr> args = CheckedExpression.arguments(part);
        if (function.equals("_&&_") || function.equals("_||_")) {
            List<CelExpr> operands = operands(part, function).toList();
            return new LogicalTerm(
                    function.equals("_||_"),
                    operands.stream()
                            .map(operand -> condition(checked, operand))
                            .toList(),
                    operands.stream().map(checked::text).toList());
        }
        if (function.equals("!_")) {
            Term operand = condition(checked, args.get(0));
            int cell = root.addCell();
            return (cells, record) -> {
                cells.set(cell, Cells.BOOLEAN, 1 - cells.value(operand.evaluate(cells, record)));
                return cell;
            };
        }
        if (function.equals("_?_:_")) {
            Term test = condition(checked, args.get(0));
            Term ifTrue = term(checked, args.get(1), isCondition, sum);
            Term ifFalse = term(checked, args.get(2), isCondition, sum);
            return (cells, record) ->
                    (cells.value(test.evaluate(cells, record)) != 0 ? ifTrue : ifFalse).evaluate(cells, record);
        }
        Term pattern = patternTerm(checked, part, Set.of());
        if (pattern != null && !(isCondition && function.equals(RegexFunctions.EXTRACT))) {
            return pattern;
        }
        ProgramBuilder builder = new ProgramBuilder(checked, this, evaluator);
        return builder.build(
                isCondition ? builder.condition(part, Set.of()) : builder.rewrite(part, Set.of(), sum), null);
    }

    private Term condition(CheckedExpression checked, CelExpr part) {
        return term(checked, part, true, Operators.Sum.UNKNOWN);
    }

    private static Stream<CelExpr> operands(CelExpr part, String operator) {
        return CheckedExpression.function(part).equals(operator)
                ? part.call().args().stream().flatMap(operand -> operands(operand, operator))
                : Stream.of(part);
    }

    /** Null unless the part can be evaluated before the program that holds it. */
    @Nullable
    Input input(CheckedExpression checked, CelExpr part, Set<String> local) {
        VariablePath path = VariablePath.of(part, local);
        if (path != null) {
            return new Input(pathTerm(checked, part, path), path.optional() && !path.presence());
        }
        Term pattern = patternTerm(checked, part, local);
        return pattern == null
                ? null
                : new Input(pattern, CheckedExpression.function(part).equals(RegexFunctions.EXTRACT));
    }

    private Term pathTerm(CheckedExpression checked, CelExpr part, VariablePath path) {
        if (path.variable().equals("tables")) {
            throw checked.fault(part, "a table is read as tables.NAME[KEY], tables.NAME[?KEY] or KEY in tables.NAME");
        }
        if (path.variable().equals("headers") && path.names().isEmpty()) {
            throw checked.fault(part, "a header is read by its name, as headers.NAME or headers['NAME']");
        }
        ValueSource source = path.source();
        if (source != null) {
            inputs.add(source);
        }
        Term value =
                source == null || source.origin() == ValueSource.Origin.FIELD ? fieldTerm(path) : metadataTerm(source);
        if (!path.presence()) {
            return value;
        }
        int cell = root.addCell();
        return (cells, record) -> {
            cells.set(cell, Cells.BOOLEAN, cells.type(value.evaluate(cells, record)) == Cells.ABSENT ? 0 : 1);
            return cell;
        };
    }

    private Term fieldTerm(VariablePath path) {
        Field field = root.descend(path.names());
        if (!path.presence()) {
            field.keepWhole();
        }
        return new FieldTerm(field);
    }

    private Term metadataTerm(ValueSource source) {
        CellLookup lookup = new CellLookup(source, root);
        int[] rows = {Cells.ROOT};
        return (cells, record) -> {
            try {
                lookup.find(cells, rows, record);
                return lookup.firstCell(rows);
            } catch (Rejection binaryKey) {
                throw new ExpressionFailure("the record's key is binary, not text");
            }
        };
    }

    /** Null unless the part searches a field, the key or a header for a literal or a pattern. */
    private @Nullable Term patternTerm(CheckedExpression checked, CelExpr part, Set<String> local) {
        String function = CheckedExpression.function(part);
        if (!SEARCHES.contains(function)
                && !function.equals(RegexFunctions.MATCHES)
                && !function.equals(RegexFunctions.EXTRACT)) {
            return null;
        }
        List<CelExpr> args = CheckedExpression.arguments(part);
        VariablePath subject = VariablePath.of(args.get(0), local);
        String literal = CheckedExpression.literalText(args.get(1));
        if (subject == null || subject.optional() || literal == null) {
            return null;
        }
        ProgramBuilder builder = new ProgramBuilder(checked, this, evaluator);
        return builder.build(builder.call(part, local, Operators.Sum.UNKNOWN), SimplePattern.of(function, literal));
    }

    Map<String, String> table(CheckedExpression checked, CelExpr at, String name) {
        Map<String, String> table = tables.apply(name);
        if (table == null) {
            throw checked.fault(at, "there is no table " + name + " under tables");
        }
        return table;
    }

    Term programTerm(List<Term> programInputs, ProgramTerm.Program program, @Nullable SimplePattern pattern) {
        return new ProgramTerm(programInputs, program, pattern, cache, root);
    }
}
