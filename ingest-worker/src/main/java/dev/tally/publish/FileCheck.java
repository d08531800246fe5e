package dev.tally.publish;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.mapping.TopicRules;
import java.util.ArrayList;
import java.util.List;

/** What a pass over a whole file found, before anything is sent. */
public final class FileCheck {
    private static final int FAULTS_NAMED = 20;

    private final HashStream128 content = Hashing.xxh3_128().hashStream();
    private final List<String> firstFaults = new ArrayList<>();
    private long records;
    private long bad;
    private long countingNothing;
    private int longestBytes;
    private String longestPlace = "";

    FileCheck(EventFile file, String topic, TopicRules rules, RecordDecoder decoder, Runnable onRecord) {
        Increments increments = new Increments();
        file.forEach(rules, record -> {
            records++;
            content.putByteArray(record.json());
            try {
                record.decode(decoder, topic, System.currentTimeMillis(), increments);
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

    /** Of the records, so that it is the same under another name, gzipped, or with other line ends. */
    String fingerprint() {
        return content.get().toString();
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
