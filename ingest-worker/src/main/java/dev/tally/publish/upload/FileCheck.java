package dev.tally.publish.upload;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.ValueSource;
import dev.tally.publish.files.EventFile;
import dev.tally.publish.files.FileRecord;
import dev.tally.publish.files.MisquotedException;
import dev.tally.publish.preview.UnreadTimes;
import dev.tally.publish.producer.RecordPartitioner;
import dev.tally.support.HeapBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a pass over a whole file found, before anything is sent. */
public final class FileCheck {
    private static final int MAX_ERRORS_LISTED = 20;

    private final EventFile file;
    private final String topic;
    private final RecordDecoder decoder;
    private final Increments increments = new Increments();
    /** Null if the mapping asks for the time of sending. */
    private final @Nullable UnreadTimes unreadTimes;

    private final HashStream128 contentHash = Hashing.xxh3_128().hashStream();
    private final List<String> firstErrors = new ArrayList<>();
    private final FileFingerprint fingerprint = new FileFingerprint();
    private final RecordKeyCache keys = new RecordKeyCache(HeapBudget.PUBLISH_KEYS);
    private long records;
    private long bad;
    private long undated;
    private long countingNothing;
    private int longestBytes;
    private String longestLocation = "";
    private @Nullable String strayQuoteLocation;

    /**
     * Reads the file's first records, and detects what its quotes and dates mean.
     *
     * @throws TallyException if the file as a whole cannot be read, or might be read wrongly
     */
    public static FileCheck of(
            EventFile file, String topic, TopicRules rules, RecordDecoder decoder, long limit, Runnable onRecord) {
        Supplier<FileCheck> pass = () -> new FileCheck(file, topic, rules, decoder).read(rules, limit, onRecord);
        FileCheck check = detectQuoting(file, pass);
        return file.resolveDateOrders() ? pass.get() : check;
    }

    private static FileCheck detectQuoting(EventFile file, Supplier<FileCheck> pass) {
        try {
            return pass.get();
        } catch (MisquotedException asEnclosing) {
            if (!file.tryQuotesAsText()) {
                throw asEnclosing;
            }
            try {
                return pass.get();
            } catch (MisquotedException asText) {
                throw asEnclosing;
            }
        }
    }

    private FileCheck(EventFile file, String topic, TopicRules rules, RecordDecoder decoder) {
        this.file = file;
        this.topic = topic;
        this.decoder = decoder;
        boolean usesRecordTimestamp =
                rules.counters().stream().anyMatch(rule -> rule.time().get(0).origin() == ValueSource.Origin.TIMESTAMP);
        unreadTimes = usesRecordTimestamp ? null : new UnreadTimes(rules);
    }

    private FileCheck read(TopicRules rules, long limit, Runnable onRecord) {
        file.forEach(rules, record -> {
            add(record);
            onRecord.run();
            return records < limit;
        });
        // Not at once, as a later quote may still show that they are all text.
        if (strayQuoteLocation != null) {
            throw new TallyException(
                    file.name() + ", " + strayQuoteLocation + " opens a quoted cell that takes in other rows:"
                            + " if its quotes are plain text, give --quotes text; if the cell is meant so, --quotes enclose");
        }
        if (unreadTimes != null) {
            unreadTimes.error().ifPresent(fault -> {
                throw new SettingException(file.name() + ", " + fault);
            });
        }
        return this;
    }

    private void add(FileRecord record) {
        records++;
        contentHash.putByteArray(record.json());
        if (strayQuoteLocation == null && quoteSwallowsRows(record)) {
            strayQuoteLocation = record.location();
        }
        long now = System.currentTimeMillis();
        try {
            record.decode(decoder, topic, now, increments);
        } catch (Rejection e) {
            if (++bad <= MAX_ERRORS_LISTED) {
                firstErrors.add(file.name() + ", " + record.location() + ": " + e.detail());
            }
            return;
        }
        boolean dated = !countsAt(now);
        if (!dated) {
            undated++;
            if (unreadTimes != null) {
                unreadTimes.add(record);
            }
        }
        if (increments.size() > 0) {
            fingerprint.add(record.identity(), dated || increments.idLength() > 0);
        }
        keys.add(record.json(), RecordPartitioner.key(increments));
        countingNothing += increments.size() == 0 ? 1 : 0;
        if (record.json().length > longestBytes) {
            longestBytes = record.json().length;
            longestLocation = record.location();
        }
    }

    private boolean countsAt(long millis) {
        for (int i = 0; i < increments.size(); i++) {
            if (increments.timeMillis(i) == millis) {
                return true;
            }
        }
        return false;
    }

    /** Whether its lines, each taken by itself, give more good records than it does. */
    private boolean quoteSwallowsRows(FileRecord record) {
        return !record.linesAsRows().isEmpty()
                && record.linesAsRows().stream().filter(this::isValid).count() > (isValid(record) ? 1 : 0);
    }

    private boolean isValid(FileRecord record) {
        try {
            record.decode(decoder, topic, System.currentTimeMillis(), increments);
            return true;
        } catch (Rejection e) {
            return false;
        }
    }

    /** Records that count at the moment they are sent. */
    public long undated() {
        return undated;
    }

    /** Of the records, so that it is the same under another name, gzipped, or with other line ends. */
    String contentDigest() {
        return contentHash.get().toString();
    }

    RecordKeyCache keys() {
        return keys;
    }

    public FileFingerprint fingerprint() {
        return fingerprint;
    }

    int longestBytes() {
        return longestBytes;
    }

    String longestLocation() {
        return longestLocation;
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

    public List<String> firstErrors() {
        return List.copyOf(firstErrors);
    }
}
