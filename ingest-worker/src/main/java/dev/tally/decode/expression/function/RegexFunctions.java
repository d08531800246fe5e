package dev.tally.decode.expression.function;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.tally.fault.SettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** CEL's functions on one pattern. The library's own would compile it again for every call. */
public final class RegexFunctions {
    public static final String MATCHES = "matches";
    public static final String EXTRACT = "regex.extract";
    public static final Set<String> NAMES = Set.of(MATCHES, EXTRACT, "regex.extractAll", "regex.replace");

    private final Pattern pattern;
    private final CostLimit cost;

    private RegexFunctions(Pattern pattern, CostLimit cost) {
        this.pattern = pattern;
        this.cost = cost;
    }

    /** Throws {@link SettingException} if the pattern is wrong */
    public static Operation of(String function, String regex, CostLimit cost) {
        RegexFunctions functions;
        try {
            functions = new RegexFunctions(Pattern.compile(regex), cost);
        } catch (PatternSyntaxException e) {
            throw new SettingException("the pattern is not RE2: " + e.getDescription() + ", at " + e.getPattern());
        }
        if (function.startsWith(EXTRACT) && functions.pattern.groupCount() > 1) {
            throw new SettingException("the pattern may have one capturing group: write the others as (?:...)");
        }
        return switch (function) {
            case MATCHES ->
                args -> functions.find(functions.matcher(args), args.text(0).length());
            case EXTRACT -> args -> functions.extract(args, 1).stream().findFirst();
            case "regex.extractAll" -> args -> functions.extract(args, Integer.MAX_VALUE);
            default -> functions::replace;
        };
    }

    private Matcher matcher(Arguments args) {
        return pattern.matcher(args.text(0));
    }

    /** A search may go through all that is left, with every instruction of the pattern. */
    private boolean find(Matcher matcher, int charsLeft) {
        cost.chargeChars((long) charsLeft * pattern.programSize());
        return matcher.find();
    }

    private List<String> extract(Arguments args, int maxMatches) {
        List<String> found = new ArrayList<>();
        Matcher matcher = matcher(args);
        int length = args.text(0).length();
        for (int matches = 0, end = 0; matches < maxMatches && find(matcher, length - end); matches++) {
            String group = matcher.group(pattern.groupCount());
            if (!Values.isMissing(group)) {
                found.add(group);
            }
            end = matcher.end();
        }
        return found;
    }

    private Object replace(Arguments args) {
        String text = args.text(0);
        String replacement = args.text(2);
        long left = args.size() > 3 ? args.whole(3) : -1;
        Matcher matcher = matcher(args);
        StringBuilder out = new StringBuilder();
        int end = 0;
        for (; left != 0 && find(matcher, text.length() - end); left--) {
            cost.chargeChars((long) replacement.length() * (1 + matcher.end() - matcher.start()));
            out.append(text, end, matcher.start());
            for (int i = 0; i < replacement.length(); i++) {
                if (replacement.charAt(i) != '\\') {
                    out.append(replacement.charAt(i));
                } else {
                    out.append(escaped(++i < replacement.length() ? replacement.charAt(i) : ' ', matcher, args));
                }
            }
            end = matcher.end();
        }
        return out.append(text, end, text.length()).toString();
    }

    private String escaped(char after, Matcher matcher, Arguments args) {
        if (after == '\\') {
            return "\\";
        }
        if (after < '0' || after > '9' || after - '0' > pattern.groupCount()) {
            throw args.failure(2, "has a \\ before something other than a group's number or another \\");
        }
        return Objects.requireNonNullElse(matcher.group(after - '0'), "");
    }
}
