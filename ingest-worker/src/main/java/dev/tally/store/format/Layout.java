package dev.tally.store.format;

import dev.tally.event.IdRange;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.event.Sharding;
import dev.tally.fault.SettingException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What is fixed when a store is made. Every shard holds it, and every transaction compares it. */
public record Layout(int shards, List<IdRange> ranges, ZoneId zone, Resolution resolution) {
    /** What every shard is written in. Shards of earlier formats are read as they are, until a worker migrates them. */
    public static final int NEWEST_FORMAT = 3;

    /** A caught-up worker pays for each shard in every flush, so there are few. */
    public static final int DEFAULT_SHARDS = 16;

    public static Layout forNewStore(StoreSettings settings) {
        return forNewStore(settings, Math.max(1, settings.ranges().size()));
    }

    /** By default each of the listed servers gets as many shards as the others. */
    public static Layout forNewStore(StoreSettings settings, int deployments) {
        int shards = Objects.requireNonNullElse(
                settings.shards(), (DEFAULT_SHARDS + deployments - 1) / deployments * deployments);
        if (settings.ranges().size() > shards) {
            throw new SettingException("ranges: there are more ranges than the " + shards + " shards");
        }
        return new Layout(
                shards,
                settings.ranges(),
                Objects.requireNonNullElse(settings.zone(), ZoneOffset.UTC),
                Objects.requireNonNullElse(settings.resolution(), Resolution.DAY));
    }

    public static Layout parse(String text) {
        String[] words = text.split(" ", -1);
        if (formatOf(text) == 0) {
            throw new SettingException("The store has format version " + words[0]
                    + ", and this Tally reads up to version " + NEWEST_FORMAT + ": use a newer Tally");
        }
        List<IdRange> ranges = Arrays.stream(words, 4, words.length)
                .map(range -> range.split("\\.\\.", -1))
                .map(ends -> new IdRange(Long.parseLong(ends[0]), Long.parseLong(ends[1])))
                .toList();
        return new Layout(
                Integer.parseInt(words[1]),
                ranges,
                ZoneId.of(words[2]),
                Resolution.valueOf(words[3].toUpperCase(Locale.ROOT)));
    }

    /** 0 if it is unknown. */
    public static int formatOf(String text) {
        int format = text.indexOf(' ') == 1 ? text.charAt(0) - '0' : 0;
        return format >= 1 && format <= NEWEST_FORMAT ? format : 0;
    }

    /** The same layout in another format. The text of an unknown format stays as it is. */
    public static String inFormat(int format, String text) {
        return formatOf(text) == 0 ? text : format + text.substring(text.indexOf(' '));
    }

    public String text() {
        return NEWEST_FORMAT + " " + shards + " " + zone.getId() + " " + word(resolution)
                + ranges.stream().map(range -> " " + range).collect(Collectors.joining());
    }

    public Periods periods() {
        return new Periods(zone, resolution);
    }

    /** The zone as users write it: Java's own name for the offset zero is "Z". */
    public static String nameOf(ZoneId zone) {
        return zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
    }

    public Sharding sharding() {
        return new Sharding(shards, ranges);
    }

    /** Refuses settings that contradict this layout, naming every difference. */
    public void check(StoreSettings settings) {
        check(settings, "Drop the setting, or change the store with `tally recount`");
    }

    public void check(StoreSettings settings, String advice) {
        List<String> differences = differences(settings);
        if (!differences.isEmpty()) {
            throw new SettingException("The store " + settings.name() + " was made with "
                    + String.join("; ", differences) + ". " + advice);
        }
    }

    boolean allows(StoreSettings settings) {
        return differences(settings).isEmpty();
    }

    /**
     * With what the settings give in place of this layout's.
     *
     * @param ranged whether the servers are partitioned by range; if not, the ranges end
     */
    public Layout changedBy(StoreSettings settings, boolean ranged) {
        ZoneId wantedZone = settings.zone();
        return forNewStore(new StoreSettings(
                settings.name(),
                wantedZone == null || wantedZone.getRules().equals(zone.getRules()) ? zone : wantedZone,
                Objects.requireNonNullElse(settings.resolution(), resolution),
                Objects.requireNonNullElse(settings.shards(), shards),
                ranged && settings.ranges().isEmpty() ? ranges : settings.ranges(),
                null));
    }

    private List<String> differences(StoreSettings settings) {
        List<String> differences = new ArrayList<>();
        ZoneId wantedZone = settings.zone();
        if (wantedZone != null && !wantedZone.getRules().equals(zone.getRules())) {
            differences.add("zone " + nameOf(zone) + ", not " + wantedZone);
        }
        Resolution wantedResolution = settings.resolution();
        compare("resolution", word(resolution), wantedResolution == null ? null : word(wantedResolution), differences);
        compare("shards", shards, settings.shards(), differences);
        compare("ranges", ranges, settings.ranges().isEmpty() ? null : settings.ranges(), differences);
        return differences;
    }

    private static void compare(String setting, Object held, @Nullable Object wanted, List<String> differences) {
        if (wanted != null && !wanted.equals(held)) {
            differences.add(setting + " " + held + ", not " + wanted);
        }
    }

    private static String word(Resolution resolution) {
        return resolution.name().toLowerCase(Locale.ROOT);
    }
}
