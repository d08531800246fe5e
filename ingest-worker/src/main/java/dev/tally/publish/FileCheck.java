package dev.tally.publish;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.mapping.Source;
import dev.tally.mapping.TopicRules;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a pass over a whole file found, before anything is sent. */
public final class FileCheck {
    private static final int FAULTS_NAMED = 20;
    private static final long KEYS_BYTES =
            Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 16);
    private static final Pattern TIME_LIKE =
            Pattern.compile("(?i)\"(date|day|period|time|timestamp|datetime|ts)\"\\s*:");

    private final HashStream128 content = Hashing.xxh3_128().hashStream();
    private final List<String> firstFaults = new ArrayList<>();
    private final Sample sample = new Sample();
    private final KnownKeys keys = new KnownKeys(KEYS_BYTES);
    private long records;
    private long bad;
    private long undated;
    private long countingNothing;
    private int longestBytes;
    private String longestPlace = "";

    FileCheck(EventFile file, String topic, TopicRules rules, RecordDecoder decoder, Runnable onRecord) {
        Increments increments = new Increments();
        file.forEach(rules, record -> {
            records++;
            content.putByteArray(record.json());
            try {
                long now = System.currentTimeMillis();
                record.decode(decoder, topic, now, increments);
                boolean dated = increments.size() == 0 || increments.timeMillis(0) != now;
                if (!dated) {
                    undated++;
                    refuseOverlookedTime(file, record, rules);
                }
                if (increments.size() > 0) {
                    sample.add(record.identity(), dated || increments.idLength() > 0);
                }
                keys.add(record.json(), Placement.key(increments));
                countingNothing += increments.size() == 0 ? 1 : 0;
                if (record.json().length > longestBytes) {
                    longestBytes = record.json().length;
                    longestPlace = record.place();
                }
            } catch (Rejection e) {
                if (++bad <= FAULTS_NAMED) {
                    firstFaults.add(file.name() + ", " + record.place() + ": " + e.detail());
                }
            }
            onRecord.run();
            return true;
        });
    }

    /** A year of history would otherwise land on today, for good. */
    private static void refuseOverlookedTime(EventFile file, FileRecord record, TopicRules rules) {
        boolean askedFor =
                rules.counters().stream().anyMatch(rule -> rule.time().get(0).origin() == Source.Origin.TIMESTAMP);
        Matcher time = TIME_LIKE.matcher(new String(record.json(), StandardCharsets.UTF_8));
        if (!askedFor
                && time.find()
                && rules.sources().noneMatch(source -> source.steps().contains(time.group(1)))) {
            throw new SettingException(file.name() + ", " + record.place() + " has no time, but it has " + time.group(1)
                    + ": rename that, or map it with time: " + time.group(1)
                    + ", or count all as of now with time: $timestamp");
        }
    }

    /** Records that count at the moment they are sent. */
    public long undated() {
        return undated;
    }

    /** Of the records, so that it is the same under another name, gzipped, or with other line ends. */
    String fingerprint() {
        return content.get().toString();
    }

    KnownKeys keys() {
        return keys;
    }

    Sample sample() {
        return sample;
    }

    int longestBytes() {
        return longestBytes;
    }

    String longestPlace() {
        return longestPlace;
    }

    public long records() {
        return records;
    }

    public long bad() {
        return bad;
    }

    /** Good records that are filtered, or hold only empty lists. */
    public long countingNothing() {
        return countingNothing;
    }

    public List<String> firstFaults() {
        return List.copyOf(firstFaults);
    }
}
