package dev.tally.publish.preview;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tally.decode.expression.Expressions;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.ValueSource;
import dev.tally.publish.files.FileRecord;
import dev.tally.publish.files.UnsentRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Looks among records without a time for a field that holds one, as a history would otherwise count today, for good. */
public final class UnreadTimes {
    private static final int RECORDS_BEFORE_SAMPLING = 10_000;
    private static final int SAMPLING_INTERVAL = 100;
    private static final int MAX_FIELDS = 2_000;
    private static final int MAX_VALUES_PER_FIELD = 200;
    private static final int MAX_TIME_LENGTH = 80;
    /** A number that would be an earlier time is more likely an id. */
    private static final long MIN_EPOCH_MILLIS =
            Instant.parse("2000-01-01T00:00:00Z").toEpochMilli();
    /** The number that spreadsheets give 1 January 1970. */
    private static final int SPREADSHEET_EPOCH = 25_569;

    private static final int SPREADSHEET_DAYS_BACK = 3_653;
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,30}(\\.\\d+)?([eE]\\+?\\d{1,2})?");
    /** Dates that the decoder refuses until it is told their time-format: 01/02/2026, 2026-02, 20260201, Feb 2026. */
    private static final Pattern NEEDS_FORMAT = Pattern.compile("""
            (?ix) ( [0-3]?\\d [-/.] [0-3]?\\d [-/.] (19|20)\\d\\d | [0-3]?\\d [-/] [0-3]?\\d [-/] \\d\\d
                  | [0-3]\\d \\. [01]\\d \\. \\d\\d
                  | 20\\d\\d [-/.] [01]?\\d [-/.] [0-3]?\\d
                  | (\\d\\d? [-/.\\s]+)?
                    (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) (uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)? [-/.\\s]+
                    (\\d\\d? [a-z]{0,2} [-/,\\s]+)? (20)?\\d\\d
                  ) ([T,\\s] .*)?
            | 20\\d\\d [-/] (0[1-9]|1[0-2] | W\\d\\d) | (0?[1-9]|1[0-2]) / 20\\d\\d
            | 20\\d\\d (0[1-9]|1[0-2]) ([0-2]\\d|3[01]) (\\d\\d){0,3}""");
    /** Under these names any number will do, such as the day of a date that is spread over three columns. */
    private static final Pattern TIME_FIELD_NAME = Pattern.compile("(?i)date|day|period|time|timestamp|datetime|ts");

    private static final JsonFactory JSON = new JsonFactory();

    private static final class FieldStats {
        int values;
        int times;
        String example = "";
    }

    private final Set<String> mappedPaths;
    private final RecordDecoder defaultDecoder = new Decoders(null).create(Mapping.DEFAULT, ZoneOffset.UTC);
    private final Increments increments = new Increments();
    private final Map<String, FieldStats> fields = new LinkedHashMap<>();
    private long records;

    public UnreadTimes(TopicRules rules) {
        mappedPaths = Expressions.sourcesRead(rules)
                .map(source -> source.steps().stream().reduce("", UnreadTimes::childPath))
                .collect(Collectors.toSet());
    }

    private static String childPath(String path, String step) {
        if (step.equals(ValueSource.EACH)) {
            return path + step;
        }
        if (step.indexOf('.') >= 0 || step.indexOf('[') >= 0 || step.indexOf(']') >= 0) {
            return path + "[\"" + step + "\"]";
        }
        return path.isEmpty() ? step : path + "." + step;
    }

    /** Takes a good record that has no time. */
    public void add(FileRecord record) {
        if (++records > RECORDS_BEFORE_SAMPLING && records % SAMPLING_INTERVAL != 0) {
            return;
        }
        try (JsonParser json = JSON.createParser(record.json())) {
            search(json, json.nextToken(), "", record);
        } catch (IOException e) {
            throw new UncheckedIOException("the decoder has accepted " + record.location(), e);
        }
    }

    private void search(JsonParser json, JsonToken token, String path, FileRecord record) throws IOException {
        if (token == JsonToken.START_OBJECT) {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                search(json, json.nextToken(), childPath(path, name), record);
            }
        } else if (token == JsonToken.START_ARRAY) {
            String items = mappedPaths.contains(path) ? path : childPath(path, ValueSource.EACH);
            for (JsonToken item = json.nextToken(); item != JsonToken.END_ARRAY; item = json.nextToken()) {
                search(json, item, items, record);
            }
        } else if ((token == JsonToken.VALUE_STRING || token.isNumeric()) && !mappedPaths.contains(path)) {
            addValue(path, json.getText().strip(), record);
        }
    }

    private void addValue(String path, String value, FileRecord record) {
        // Blanks and placeholders such as NULL are no evidence either way.
        if (value.chars().noneMatch(Character::isDigit) || (fields.size() == MAX_FIELDS && !fields.containsKey(path))) {
            return;
        }
        FieldStats field = fields.computeIfAbsent(path, unused -> new FieldStats());
        if (field.values < MAX_VALUES_PER_FIELD) {
            field.values++;
            if (value.length() <= MAX_TIME_LENGTH
                    && (TIME_FIELD_NAME.matcher(path).matches() || isTime(value))
                    && field.times++ == 0) {
                field.example = record.location() + " has no time, but it has " + value + " under " + path;
            }
        }
    }

    private boolean isTime(String value) {
        long now = System.currentTimeMillis();
        boolean isNumber = NUMBER.matcher(value).matches();
        if (NEEDS_FORMAT.matcher(value).matches() || (isNumber && isSpreadsheetDay(Double.parseDouble(value), now))) {
            return true;
        }
        String event = "{\"entity\":1,\"event\":\"e\",\"time\":\""
                + new String(JsonStringEncoder.getInstance().quoteAsString(value)) + "\"}";
        try {
            defaultDecoder.decode(new UnsentRecord("", ByteBuffer.wrap(event.getBytes(UTF_8)), now), increments);
        } catch (Rejection noTime) {
            return false;
        }
        long millis = increments.timeMillis(0);
        return millis != now && (!isNumber || millis >= MIN_EPOCH_MILLIS);
    }

    private static boolean isSpreadsheetDay(double number, long nowMillis) {
        long tomorrow = SPREADSHEET_EPOCH + Duration.ofMillis(nowMillis).toDays() + 1;
        return number > tomorrow - SPREADSHEET_DAYS_BACK && number <= tomorrow;
    }

    /** Names the first field most of whose values are times, and how to map it. */
    public Optional<String> error() {
        return fields.entrySet().stream()
                .filter(field -> 2 * field.getValue().times > field.getValue().values)
                .findFirst()
                .map(field -> field.getValue().example + ": rename that to time, or map it with time: " + field.getKey()
                        + ", or count all as of now with time: $timestamp");
    }
}
