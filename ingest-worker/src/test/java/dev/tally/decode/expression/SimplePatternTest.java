package dev.tally.decode.expression;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.event.Increments;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SimplePatternTest {
    private static final String[] PIECES =
            "a b A / 1 . \\d \\w \\s \\. [a-b] [^/] [\\w-] [a&] [+-/] ( (?: ) ) )? | ^ $ * + ? *? {2} {1,2} {0} (?i) \\b"
                    .split(" ");

    private final Field root = Field.root();
    private final int subject = root.addCell();
    private final int target = root.addCell();
    private final Cells cells = new Cells();

    /** Null if the fast path leaves it to RE2. */
    private String extract(SimplePattern pattern, String text) {
        cells.reset(root, new Increments());
        cells.setText(subject, text);
        return !pattern.extract(cells, subject, target)
                ? null
                : cells.type(target) == Cells.ABSENT ? "" : cells.string(target);
    }

    @Test
    void agreesWithRe2WhereverItAnswers() {
        Random random = new Random(17);
        int compared = 0;
        for (int round = 0; round < 40_000; round++) {
            StringBuilder regex = new StringBuilder();
            random.ints(1 + random.nextInt(8), 0, PIECES.length).forEach(i -> regex.append(PIECES[i]));
            Pattern re2;
            try {
                re2 = Pattern.compile(regex.toString());
            } catch (PatternSyntaxException e) {
                continue;
            }
            SimplePattern simple = re2.groupCount() > 1 ? null : SimplePattern.of("regex.extract", regex.toString());
            for (int i = 0; simple != null && i < 10; i++) {
                StringBuilder text = new StringBuilder();
                random.ints(1 + random.nextInt(7), 0, 16).forEach(at -> text.append("aaabbAB//11.- é\n".charAt(at)));
                String fast = extract(simple, text.toString());
                if (fast != null) {
                    Matcher matcher = re2.matcher(text);
                    String expected =
                            matcher.find() ? Objects.requireNonNullElse(matcher.group(re2.groupCount()), "") : "";
                    assertThat(fast).as("%s on %s", regex, text).isEqualTo(expected);
                    compared++;
                }
            }
        }
        assertThat(compared).isGreaterThan(20_000);
    }

    @Test
    void takesAUsualPatternAndGivesUpOnBacktracking() {
        assertThat(extract(SimplePattern.of("regex.extract", "^/(?:listing|item)/([0-9]+)(?:[/?]|$)"), "/item/12?a=b"))
                .isEqualTo("12");
        assertThat(extract(SimplePattern.of("regex.extract", "a*a*a*a*a*a*b"), "a".repeat(2_000)))
                .isNull();
    }
}
