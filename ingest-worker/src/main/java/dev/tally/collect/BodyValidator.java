package dev.tally.collect;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.http.server.HttpStatusException;
import dev.tally.publish.files.UnsentRecord;
import dev.tally.publish.producer.CollectedEventSender.Event;
import dev.tally.publish.producer.RecordPartitioner;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.eclipse.jetty.http.HttpStatus;

/** Splits a request's body into events, bytes intact, and checks each as a worker will. Not thread-safe. */
final class BodyValidator {
    static final int MAX_EVENTS = 10_000;

    /** A further check of what each event counts, which may throw a Refusal. Events are numbered from 1. */
    interface EventCheck {
        EventCheck NONE = (increments, number) -> {};

        void check(Increments increments, int number);
    }

    private static final JsonFactory JSON = new JsonFactory();

    private final String topic;
    private final RecordDecoder decoder;
    private final boolean recordsAreLists;
    private final Increments increments = new Increments();

    BodyValidator(String topic, RecordDecoder decoder, boolean recordsAreLists) {
        this.topic = topic;
        this.decoder = decoder;
        this.recordsAreLists = recordsAreLists;
    }

    /** Takes one event, an array of them, or one after another. One bad event refuses them all. */
    List<Event> read(byte[] body, long nowMillis, EventCheck extraCheck) {
        List<Event> events = new ArrayList<>();
        try (JsonParser json = JSON.createParser(body)) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token == JsonToken.END_ARRAY
                        || (token == JsonToken.START_ARRAY
                                && !recordsAreLists
                                && json.getParsingContext().getNestingDepth() == 1)) {
                    continue;
                }
                if (events.size() == MAX_EVENTS) {
                    throw new HttpStatusException(
                            HttpStatus.PAYLOAD_TOO_LARGE_413, "a request may hold " + MAX_EVENTS + " events");
                }
                int number = events.size() + 1;
                events.add(check(currentObjectBytes(body, json, number), number, nowMillis, extraCheck));
            }
        } catch (IOException e) {
            throw badRequest(
                    events.size() + 1,
                    "not JSON: "
                            + (e instanceof JsonProcessingException parse
                                    ? parse.getOriginalMessage()
                                    : e.getMessage()));
        }
        return events;
    }

    private static byte[] currentObjectBytes(byte[] body, JsonParser json, int number) throws IOException {
        int start = (int) json.currentTokenLocation().getByteOffset();
        if (start < 0 || !json.currentToken().isStructStart()) {
            throw badRequest(number, "not a JSON object in UTF-8");
        }
        json.skipChildren();
        return Arrays.copyOfRange(body, start, (int) json.currentTokenLocation().getByteOffset() + 1);
    }

    private Event check(byte[] json, int number, long nowMillis, EventCheck extraCheck) {
        try {
            decoder.decode(new UnsentRecord(topic, ByteBuffer.wrap(json), nowMillis), increments);
        } catch (Rejection e) {
            throw badRequest(number, e.detail());
        }
        extraCheck.check(increments, number);
        return new Event(nowMillis, RecordPartitioner.hash(RecordPartitioner.key(increments)), json);
    }

    static HttpStatusException badRequest(int number, String problem) {
        return new HttpStatusException(
                HttpStatus.BAD_REQUEST_400, "event " + number + ": " + problem + "; none was taken");
    }
}
