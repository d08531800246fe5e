package dev.tally.store.format;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * What a shard records about its minutes.
 *
 * @param kept for how long the store keeps them; zero if it does not
 * @param revision rises with each change of {@code kept}. The highest of any shard holds for the store.
 * @param completeFrom the shard has every count from this time on by the minute; null if that is not known of any time
 */
public record MinuteWindow(
        Duration kept, long revision, @Nullable Instant completeFrom) {
    public static final String SETTING_FIELD = "recent";
    public static final String FROM_FIELD = "minutesFrom";
    public static final MinuteWindow OFF = new MinuteWindow(Duration.ZERO, 0, null);
    public static final Comparator<MinuteWindow> BY_REVISION =
            Comparator.comparingLong(MinuteWindow::revision).thenComparing(MinuteWindow::kept);

    /** Takes the values of the two fields, empty where they are absent. */
    public static MinuteWindow parse(String setting, String from) {
        String[] words = (setting.isEmpty() ? "0 0" : setting).split(" ", -1);
        return new MinuteWindow(
                Duration.ofMinutes(Long.parseLong(words[0])), Long.parseLong(words[1]), parseFrom(from));
    }

    public static @Nullable Instant parseFrom(String text) {
        return text.isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(text));
    }

    public String settingText() {
        return kept.toMinutes() + " " + revision;
    }

    public boolean isOn() {
        return !kept.isZero();
    }

    /** As it follows "keeps" in a sentence. */
    public String describe() {
        if (!isOn()) {
            return "no minutes";
        }
        return "minutes for " + (kept.toMinutesPart() == 0 ? kept.toHours() + "h" : kept.toMinutes() + "min");
    }
}
