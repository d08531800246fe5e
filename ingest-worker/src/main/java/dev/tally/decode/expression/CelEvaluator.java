package dev.tally.decode.expression;

import com.google.common.collect.ImmutableList;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelSource;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.extensions.CelExtensions;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeBuilder;
import dev.cel.runtime.CelRuntimeFactory;
import dev.tally.decode.expression.function.CostLimit;
import dev.tally.decode.expression.function.ExpressionFailure;
import dev.tally.decode.expression.function.LibraryFunction;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.fault.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs rewritten expressions on CEL's planner. Their calls come back here, where each is charged for. */
final class CelEvaluator {
    private static final String CALL = "@call";
    private static final int MAX_ARGUMENTS = 4;
    /** A failure that || or exists outweighs must cost something too. */
    private static final int FAILURE_STEPS = 100;

    final CostLimit cost = new CostLimit();

    private final List<Function<Object[], Object>> calls = new ArrayList<>();
    private final CelRuntime runtime;
    private long lastId;

    // CEL wants immutable functions so that threads can share a runtime. This one has a single thread.
    @SuppressWarnings("Immutable")
    CelEvaluator() {
        CelRuntimeBuilder builder = CelRuntimeFactory.plannerRuntimeBuilder()
                .setOptions(CheckedExpression.OPTIONS)
                .addLibraries(CelExtensions.optional(), CheckedExpression.strings());
        for (int count = 0; count <= MAX_ARGUMENTS; count++) {
            builder.addFunctionBindings(CelFunctionBinding.from(
                    CALL + count, Collections.<Class<?>>nCopies(count + 1, Object.class), this::dispatch));
        }
        runtime = builder.build();
    }

    private Object dispatch(Object[] numberAndArguments) {
        Function<Object[], Object> call = calls.get(((Long) numberAndArguments[0]).intValue());
        try {
            return cost.chargeFor(call.apply(Arrays.copyOfRange(numberAndArguments, 1, numberAndArguments.length)));
        } catch (ExpressionFailure e) {
            cost.charge(FAILURE_STEPS);
            throw e;
        }
    }

    /** Negative, so that it is no id of the parser's. */
    long newId() {
        return --lastId;
    }

    /** An expression that calls the function with these arguments. */
    CelExpr callTo(Function<Object[], Object> function, List<CelExpr> arguments) {
        CelExpr number = CelExpr.ofConstant(newId(), CelConstant.ofValue((long) calls.size()));
        calls.add(function);
        return CelExpr.ofCall(
                newId(),
                CALL + arguments.size(),
                ImmutableList.<CelExpr>builder().add(number).addAll(arguments).build());
    }

    /** CEL's own implementation of the call. It is planned at its first use, as many calls never need it. */
    LibraryFunction library(CelExpr.CelCall call, Supplier<String> text) {
        return new LibraryFunction() {
            private CelRuntime.@Nullable Program program;
            private Object[] values = {};

            @Override
            public Object call(Object... arguments) {
                if (program == null) {
                    List<CelExpr> args = IntStream.range(0, arguments.length)
                            .mapToObj(i -> callTo(unused -> values[i], List.of()))
                            .toList();
                    program = plan(withArguments(call, args));
                }
                values = arguments;
                return run(program, text);
            }
        };
    }

    /** The same function, with a receiver first among the arguments if it had one. */
    CelExpr withArguments(CelExpr.CelCall call, List<CelExpr> args) {
        Optional<CelExpr> receiver = call.target().map(unused -> args.get(0));
        return CelExpr.ofCall(
                newId(),
                receiver,
                call.function(),
                ImmutableList.copyOf(args.subList(receiver.isPresent() ? 1 : 0, args.size())));
    }

    CelRuntime.Program plan(CelExpr expression) {
        try {
            return runtime.createProgram(CelAbstractSyntaxTree.newParsedAst(
                    expression, CelSource.newBuilder().build()));
        } catch (CelEvaluationException e) {
            throw new SettingException(reason(e));
        }
    }

    Object evaluate(CelRuntime.Program program) {
        cost.reset();
        Object result = run(program, () -> "it");
        // Fails again if || or exists has outweighed the limit's failure.
        return cost.chargeFor(result);
    }

    private static Object run(CelRuntime.Program program, Supplier<String> text) {
        try {
            return program.eval();
        } catch (CelEvaluationException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof ExpressionFailure failure) {
                    throw failure;
                }
            }
            throw new ExpressionFailure(text.get() + " has no value: " + reason(e));
        }
    }

    private static String reason(CelEvaluationException e) {
        return RejectionMessages.shorten(
                String.valueOf(e.getMessage()).replaceFirst("^evaluation error[^ ]*( at \\S+)? ", ""),
                RejectionMessages.CAUSE_CHARS);
    }
}
