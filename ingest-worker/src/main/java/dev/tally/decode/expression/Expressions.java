package dev.tally.decode.expression;

import dev.tally.decode.field.ComputedValue;
import dev.tally.decode.field.Field;
import dev.tally.fault.SettingException;
import dev.tally.mapping.ExpressionUse;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.ValueSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The way in to expressions. CEL takes long to load, so nothing here touches it before it meets an expression. */
public final class Expressions {
    /** Reading a CSV file's header asks many times. */
    private static final Map<List<ExpressionUse>, List<ValueSource>> INPUTS = new ConcurrentHashMap<>();

    private Expressions() {}

    /** For one topic's decoder, and like it not thread-safe. */
    public static ComputedValue.Compiler compiler(Field root, Map<String, Map<String, String>> tables) {
        return new ComputedValue.Compiler() {
            private @Nullable TermCompiler terms;

            @Override
            public ComputedValue compile(String expression, String key) {
                if (terms == null) {
                    terms = new TermCompiler(root, tables::get);
                }
                return terms.compile(expression, key);
            }
        };
    }

    /** Reports each wrong expression, with its place in the mapping and a mark at the fault. */
    public static void check(Map<String, TopicRules> topics, Set<String> tables, Consumer<String> faults) {
        new TreeMap<>(topics)
                .forEach((topic, rules) -> rules.expressions().forEach(use -> {
                    try {
                        new TermCompiler(Field.root(), table -> tables.contains(table) ? Map.of() : null)
                                .compile(use.expression(), use.key());
                    } catch (SettingException e) {
                        faults.accept("topics." + topic + ", " + use.key() + ": " + e.getMessage());
                    }
                }));
    }

    /** Every source that the rules read, with the fields, key and headers that their expressions read. */
    public static Stream<ValueSource> sourcesRead(TopicRules rules) {
        return Stream.concat(rules.sources(), inputs(rules).stream());
    }

    /** What the rules' expressions read. */
    public static List<ValueSource> inputs(TopicRules rules) {
        return inputs(rules.expressions());
    }

    public static List<ValueSource> inputs(List<ExpressionUse> expressions) {
        if (expressions.isEmpty()) {
            return List.of();
        }
        return INPUTS.computeIfAbsent(expressions, uses -> {
            TermCompiler terms = new TermCompiler(Field.root(), table -> Map.of());
            uses.forEach(use -> terms.compile(use.expression(), use.key()));
            return terms.inputs();
        });
    }
}
