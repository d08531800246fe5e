package dev.tally.decode.expression.function;

import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.OptionalType;
import dev.cel.common.types.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The named functions: those that Tally adds, and CEL's own with their arguments converted. */
public final class Functions {
    private static final List<String> GA4_VALUES = List.of("string_value", "int_value", "double_value", "float_value");

    private Functions() {}

    /** Those that Tally adds. */
    public static List<CelFunctionDecl> declarations() {
        List<CelFunctionDecl> all = new ArrayList<>();
        for (String part : List.of("scheme", "host", "domain", "path", "tidyPath", "query", "fragment")) {
            all.add(declare("url." + part, SimpleType.STRING, SimpleType.STRING));
        }
        all.add(declare("url.param", OptionalType.create(SimpleType.STRING), SimpleType.STRING, SimpleType.STRING));
        all.add(declare("json.parse", SimpleType.DYN, SimpleType.STRING));
        all.add(declare("ga4.param", SimpleType.DYN, ListType.create(SimpleType.DYN), SimpleType.STRING));
        return all;
    }

    private static CelFunctionDecl declare(String name, CelType result, CelType... parameters) {
        return CelFunctionDecl.newFunctionDeclaration(
                name, CelOverloadDecl.newGlobalOverload(name, result, parameters));
    }

    public static Operation of(String function, LibraryFunction library, CostLimit cost) {
        return switch (function) {
            case "url.scheme" -> args -> Url.of(args.textOrEmpty(0)).scheme();
            case "url.host" -> args -> Url.of(args.textOrEmpty(0)).host();
            case "url.domain" ->
                args -> PublicSuffixes.registrablePart(
                        Url.of(args.textOrEmpty(0)).host());
            case "url.path" -> args -> Url.of(args.textOrEmpty(0)).path();
            case "url.tidyPath" -> args -> Url.of(args.textOrEmpty(0)).tidyPath();
            case "url.query" -> args -> Url.of(args.textOrEmpty(0)).query();
            case "url.fragment" -> args -> Url.of(args.textOrEmpty(0)).fragment();
            case "url.param" ->
                args -> Values.optional(Url.of(args.textOrEmpty(0)).parameter(args.text(1)));
            case "json.parse" -> EmbeddedJson::parse;
            case "ga4.param" -> Functions::ga4Parameter;
            case "contains", "startsWith", "endsWith", "indexOf", "lastIndexOf" ->
                args -> library.call(searchArguments(args, 2, cost));
            case "replace" -> args -> library.call(searchArguments(args, 3, cost));
            case "split" ->
                args -> args.textOrEmpty(0).isEmpty() ? List.of() : library.call(searchArguments(args, 2, cost));
            case "charAt", "substring", "lowerAscii", "upperAscii", "trim" ->
                args -> library.call(textsThenNumbers(args, 1));
            case "join" -> args -> join(args, cost);
            case "size" ->
                args -> Values.isMissing(args.get(0))
                        ? 0L
                        : library.call(orAsItIs(Values.textOrNull(args.get(0)), args));
            case "string" -> args -> library.call(orAsItIs(Values.textOrNull(args.get(0)), args));
            case "int", "uint", "double" ->
                args -> library.call(
                        args.get(0) instanceof String text && !isLongDigits(text) ? args.number(0) : args.present(0));
            case "timestamp" -> args -> library.call(orAsItIs(Values.numberOrNull(args.get(0)), args));
            case "bool" -> args -> args.truth(0);
            case "value" -> args -> args.require(Values.optional(args.get(0)).orElse(null), 0, "one with a value");
            case "hasValue" -> args -> Values.optional(args.get(0)).isPresent();
            default ->
                args -> library.call(
                        IntStream.range(0, args.size()).mapToObj(args::get).toArray());
        };
    }

    /** As a double, such a number would lose digits. */
    private static boolean isLongDigits(String text) {
        return text.length() > 18 && text.chars().allMatch(Character::isDigit);
    }

    private static Object orAsItIs(@Nullable Object converted, Arguments args) {
        return converted != null ? converted : args.present(0);
    }

    private static Object[] textsThenNumbers(Arguments args, int texts) {
        return IntStream.range(0, args.size())
                .<Object>mapToObj(i -> i < texts ? args.text(i) : args.whole(i))
                .toArray();
    }

    /** Charges the worst case first: each further text compared, or put in, at every place of the first. */
    private static Object[] searchArguments(Arguments args, int texts, CostLimit cost) {
        for (int i = 1; i < texts; i++) {
            cost.chargeChars(
                    (long) args.text(0).length() * Math.max(1, args.text(i).length()));
        }
        return textsThenNumbers(args, texts);
    }

    private static Object join(Arguments args, CostLimit cost) {
        String separator = args.size() > 1 ? args.text(1) : "";
        cost.chargeChars((long) args.list(0).size() * separator.length());
        return args.list(0).stream()
                .map(item -> args.require(Values.textOrNull(item), 0, "a list of texts"))
                .collect(Collectors.joining(separator));
    }

    private static Object ga4Parameter(Arguments args) {
        String key = args.text(1);
        for (Object item : args.list(0)) {
            if (item instanceof Map<?, ?> parameter
                    && key.equals(parameter.get("key"))
                    && parameter.get("value") instanceof Map<?, ?> value) {
                return GA4_VALUES.stream()
                        .<Object>map(value::get)
                        .filter(one -> !Values.isMissing(one))
                        .findFirst()
                        .orElse(Values.MISSING);
            }
        }
        return Values.MISSING;
    }
}
