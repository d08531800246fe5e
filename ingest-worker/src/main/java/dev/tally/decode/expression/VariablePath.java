package dev.tally.decode.expression;

import dev.cel.common.ast.CelExpr;
import dev.tally.mapping.ValueSource;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A variable and the constant names that follow it, as in {@code record.page["utm.source"]}.
 *
 * @param optional whether some step has a ?
 * @param presence whether only its presence is asked, by has() or in
 */
record VariablePath(String variable, List<String> names, boolean optional, boolean presence) {
    private static final Set<String> VARIABLES = Set.of("record", "key", "headers", "tables");

    /** Null if the part is anything else. {@code local} has the names that macros around it have bound. */
    static @Nullable VariablePath of(CelExpr part, Set<String> local) {
        if (part.getKind() == CelExpr.ExprKind.Kind.IDENT) {
            String name = part.ident().name();
            return VARIABLES.contains(name) && !local.contains(name)
                    ? new VariablePath(name, List.of(), false, false)
                    : null;
        }
        if (part.getKind() == CelExpr.ExprKind.Kind.SELECT) {
            return step(
                    of(part.select().operand(), local),
                    part.select().field(),
                    false,
                    part.select().testOnly());
        }
        List<CelExpr> args = CheckedExpression.arguments(part);
        String function = CheckedExpression.function(part);
        return switch (function) {
            case "_[_]", "_[?_]", "_?._" ->
                step(of(args.get(0), local), CheckedExpression.literalText(args.get(1)), function.contains("?"), false);
            case "@in" -> {
                // Only these two are known to be maps, and no lists.
                VariablePath map = of(args.get(1), local);
                yield map != null && map.names.isEmpty()
                        ? step(map, CheckedExpression.literalText(args.get(0)), false, true)
                        : null;
            }
            default -> null;
        };
    }

    private static @Nullable VariablePath step(
            @Nullable VariablePath before, @Nullable String name, boolean optional, boolean presence) {
        if (before == null
                || before.presence
                || name == null
                || name.isEmpty()
                || name.contains("\"")
                || name.equals(ValueSource.EACH)) {
            return null;
        }
        int maxNames = switch (before.variable) {
            case "record" -> Integer.MAX_VALUE;
            case "key" -> 0;
            default -> 1;
        };
        return before.names.size() == maxNames
                ? null
                : new VariablePath(
                        before.variable,
                        Stream.concat(before.names.stream(), Stream.of(name)).toList(),
                        before.optional || optional,
                        presence);
    }

    boolean isTable() {
        return variable.equals("tables") && names.size() == 1 && !optional && !presence;
    }

    /** As a mapping would write it. Null for the whole record. */
    @Nullable
    ValueSource source() {
        return switch (variable) {
            case "key" -> ValueSource.path("$key");
            case "headers" -> ValueSource.path("$header." + names.get(0));
            default -> names.isEmpty() ? null : ValueSource.path(names.stream().reduce("", VariablePath::append));
        };
    }

    private static String append(String path, String name) {
        return !name.matches("\\w+") ? path + "[\"" + name + "\"]" : path.isEmpty() ? name : path + "." + name;
    }
}
