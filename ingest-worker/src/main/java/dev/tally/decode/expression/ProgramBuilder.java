package dev.tally.decode.expression;

import com.google.common.collect.ImmutableList;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.cel.common.types.CelKind;
import dev.cel.common.values.NullValue;
import dev.cel.runtime.CelRuntime;
import dev.tally.decode.expression.function.Arguments;
import dev.tally.decode.expression.function.Functions;
import dev.tally.decode.expression.function.LibraryFunction;
import dev.tally.decode.expression.function.Members;
import dev.tally.decode.expression.function.Operation;
import dev.tally.decode.expression.function.Operators;
import dev.tally.decode.expression.function.RegexFunctions;
import dev.tally.decode.expression.function.Values;
import dev.tally.fault.SettingException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one term for {@link CelEvaluator}. Fields become inputs, and each call goes through an {@link Operation},
 * which converts its arguments. Every value that is read or made is charged for, and so is every turn of a loop.
 */
final class ProgramBuilder {
    private static final Set<String> ARITHMETIC = Set.of("_-_", "_*_", "_/_", "_%_", "-_");
    private static final Set<String> COMPARISONS = Set.of("_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_");

    private final CheckedExpression checked;
    private final TermCompiler terms;
    private final CelEvaluator evaluator;
    private final List<Term> inputs = new ArrayList<>();
    /** Set before each run of the program. */
    private IntFunction<Object> inputValues = index -> Values.MISSING;

    ProgramBuilder(CheckedExpression checked, TermCompiler terms, CelEvaluator evaluator) {
        this.checked = checked;
        this.terms = terms;
        this.evaluator = evaluator;
    }

    Term build(CelExpr rewritten, @Nullable SimplePattern pattern) {
        CelRuntime.Program program = evaluator.plan(rewritten);
        return terms.programTerm(
                inputs,
                source -> {
                    inputValues = source;
                    return evaluator.evaluate(program);
                },
                pattern);
    }

    CelExpr condition(CelExpr part, Set<String> local) {
        return checked.type(part).kind() == CelKind.BOOL && part.getKind() != CelExpr.ExprKind.Kind.CALL
                ? rewrite(part, local)
                : apply(args -> args.truth(0), List.of(part), local);
    }

    private CelExpr rewrite(CelExpr part, Set<String> local) {
        return rewrite(part, local, Operators.Sum.UNKNOWN);
    }

    /** {@code local} has the names that macros around the part have bound. */
    CelExpr rewrite(CelExpr part, Set<String> local, Operators.Sum sum) {
        CelExpr row = tableRow(part, local);
        if (row != null) {
            return row;
        }
        TermCompiler.Input input = terms.input(checked, part, local);
        if (input != null) {
            int index = inputs.size();
            inputs.add(input.term());
            return evaluator.callTo(
                    unused -> input.optional() ? Values.optional(inputValues.apply(index)) : inputValues.apply(index),
                    List.of());
        }
        return switch (part.getKind()) {
            case CONSTANT -> part;
            case IDENT -> identifier(part);
            case SELECT -> select(part.select(), local);
            case CALL -> call(part, local, sum);
            case LIST ->
                CelExpr.ofList(
                        part.id(),
                        part.list().elements().stream()
                                .map(item -> rewrite(item, local, sum))
                                .collect(ImmutableList.toImmutableList()),
                        part.list().optionalIndices());
            case MAP ->
                CelExpr.ofMap(
                        part.id(),
                        part.map().entries().stream()
                                .map(entry -> CelExpr.ofMapEntry(
                                        entry.id(),
                                        rewrite(entry.key(), local),
                                        rewrite(entry.value(), local),
                                        entry.optionalEntry()))
                                .collect(ImmutableList.toImmutableList()));
            case COMPREHENSION -> loop(part, local, sum);
            default -> throw checked.fault(part, "an expression cannot make a message");
        };
    }

    private CelExpr identifier(CelExpr part) {
        if (part.ident().name().equals(CheckedExpression.NULL)) {
            return CelExpr.ofConstant(part.id(), CelConstant.ofValue(NullValue.NULL_VALUE));
        }
        return isAccumulator(part) ? part : evaluator.callTo(args -> args[0], List.of(part));
    }

    /** What a macro has gathered so far. Its items were charged for as they were made. */
    private static boolean isAccumulator(CelExpr part) {
        return part.identOrDefault().name().startsWith("@");
    }

    private CelExpr select(CelExpr.CelSelect select, Set<String> local) {
        boolean ofRecord = isOfRecord(select.operand());
        Operation operation = select.testOnly()
                ? args -> !Members.select(args, true, true).equals(Optional.empty())
                : args -> Members.select(args, false, ofRecord);
        return apply(operation, List.of(select.operand(), textLiteral(select.field())), local);
    }

    private boolean isOfRecord(CelExpr container) {
        return checked.type(container).kind() == CelKind.DYN;
    }

    private CelExpr textLiteral(String text) {
        return CelExpr.ofConstant(evaluator.newId(), CelConstant.ofValue(text));
    }

    /** Null unless the part looks into a table. A table is never a value, as CEL would walk through all its rows. */
    private @Nullable CelExpr tableRow(CelExpr part, Set<String> local) {
        boolean isSelect = part.getKind() == CelExpr.ExprKind.Kind.SELECT;
        String function =
                !isSelect ? CheckedExpression.function(part) : part.select().testOnly() ? "has" : "_[_]";
        if (!Set.of("_[_]", "_[?_]", "_?._", "@in", "has").contains(function)) {
            return null;
        }
        List<CelExpr> args = isSelect
                ? List.of(part.select().operand(), textLiteral(part.select().field()))
                : CheckedExpression.arguments(part);
        int tableAt = function.equals("@in") ? 1 : 0;
        VariablePath path = VariablePath.of(args.get(tableAt), local);
        if (path == null || !path.isTable()) {
            return null;
        }
        String name = path.names().get(0);
        Map<String, String> table = terms.table(checked, args.get(tableAt), name);
        Operation operation = function.startsWith("_")
                ? key -> Members.row(table, name, key, function.contains("?"))
                : key -> Members.hasRow(table, key);
        return apply(operation, List.of(args.get(1 - tableAt)), local, Operators.Sum.TEXT);
    }

    CelExpr call(CelExpr part, Set<String> local, Operators.Sum sum) {
        String function = part.call().function();
        List<CelExpr> args = CheckedExpression.arguments(part);
        // These stay CEL's own, as they do not always evaluate every argument.
        List<CelExpr> lazy = switch (function) {
            case "_&&_", "_||_" ->
                args.stream().map(arg -> condition(arg, local)).toList();
            case "_?_:_" ->
                List.of(
                        condition(args.get(0), local),
                        rewrite(args.get(1), local, sum),
                        rewrite(args.get(2), local, sum));
            case "or", "orValue" ->
                List.of(
                        apply(first -> Values.optional(first.get(0)), args.subList(0, 1), local),
                        rewrite(args.get(1), local, sum));
            default ->
                function.equals("@not_strictly_false") || args.stream().anyMatch(ProgramBuilder::isAccumulator)
                        ? args.stream().map(arg -> rewrite(arg, local, sum)).toList()
                        : null;
        };
        if (lazy != null) {
            return evaluator.withArguments(part.call(), lazy);
        }
        Operators.Sum ofOperands = sumOfOperands(function, args, sum);
        return apply(operation(part, args, ofOperands), args, local, ofOperands);
    }

    /** Whether a + here, or in these operands, joins or adds. It must not depend on whether a format quotes numbers. */
    private Operators.Sum sumOfOperands(String function, List<CelExpr> args, Operators.Sum outer) {
        if (!function.equals("_+_") && !COMPARISONS.contains(function)) {
            return ARITHMETIC.contains(function) ? Operators.Sum.NUMBER : Operators.Sum.UNKNOWN;
        }
        for (CelExpr arg : args) {
            CelKind kind = checked.type(arg).kind();
            if (kind == CelKind.STRING) {
                return Operators.Sum.TEXT;
            } else if (kind == CelKind.INT || kind == CelKind.UINT || kind == CelKind.DOUBLE) {
                return Operators.Sum.NUMBER;
            }
        }
        return function.equals("_+_") ? outer : Operators.Sum.UNKNOWN;
    }

    private Operation operation(CelExpr part, List<CelExpr> args, Operators.Sum sum) {
        String function = part.call().function();
        if (RegexFunctions.NAMES.contains(function)) {
            String pattern = CheckedExpression.literalText(args.get(1));
            if (pattern == null) {
                throw checked.fault(args.get(1), "a pattern must be written out, as one text in quotes");
            }
            try {
                return RegexFunctions.of(function, pattern, evaluator.cost);
            } catch (SettingException e) {
                throw checked.fault(args.get(1), String.valueOf(e.getMessage()));
            }
        }
        if (Set.of("_[_]", "_[?_]", "_?._").contains(function)) {
            boolean ofRecord = isOfRecord(args.get(0));
            return arguments -> Members.select(arguments, function.contains("?"), ofRecord);
        }
        LibraryFunction library = evaluator.library(part.call(), () -> checked.text(part));
        Operation operator = Operators.of(function, sum, library);
        return operator != null ? operator : Functions.of(function, library, evaluator.cost);
    }

    private CelExpr apply(Operation operation, List<CelExpr> args, Set<String> local) {
        return apply(operation, args, local, Operators.Sum.UNKNOWN);
    }

    private CelExpr apply(Operation operation, List<CelExpr> args, Set<String> local, Operators.Sum sum) {
        return evaluator.callTo(
                arguments -> operation.apply(new Arguments(arguments, index -> checked.text(args.get(index)))),
                args.stream().map(arg -> rewrite(arg, local, sum)).toList());
    }

    private CelExpr loop(CelExpr part, Set<String> outer, Operators.Sum sum) {
        CelExpr.CelComprehension loop = part.comprehension();
        Set<String> local = new HashSet<>(outer);
        local.add(loop.iterVar());
        local.add(loop.accuVar());
        long stepsATurn = CelNavigableExpr.fromExpr(loop.loopStep()).allNodes().count();
        CelExpr condition = evaluator.callTo(
                args -> {
                    evaluator.cost.charge(stepsATurn);
                    return args[0];
                },
                List.of(rewrite(loop.loopCondition(), local)));
        return CelExpr.ofComprehension(
                part.id(),
                loop.iterVar(),
                apply(args -> args.range(0), List.of(loop.iterRange()), outer),
                loop.accuVar(),
                rewrite(loop.accuInit(), outer),
                condition,
                rewrite(loop.loopStep(), local, sum),
                rewrite(loop.result(), local, sum));
    }
}
