package dev.tally.benchmarks.peer;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Jackson's data binding to classes that have only the fields in use, so that the rest are skipped. */
final class JsonFields {
    /** Fields rather than a record's components, as Jackson buffers what precedes a constructor's last argument. */
    static final class Own {
        public String entity = "";
        public String event = "";
        public String time = "";
        public long count = 1;
        public @Nullable String id;
    }

    static final class Site {
        public long listingId;
        public String action = "";
        public String occurredAt = "";
        public boolean isRobot;
    }

    private final ObjectReader reader;

    JsonFields(boolean site) {
        reader = new ObjectMapper()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .readerFor(site ? Site.class : Own.class);
    }

    Fields read(ByteBuffer value) throws IOException {
        Object bound = reader.readValue(value.array(), value.arrayOffset() + value.position(), value.remaining());
        if (bound instanceof Site site) {
            return new Fields(site.listingId, site.action, millis(site.occurredAt), 1, null, site.isRobot);
        }
        Own own = (Own) bound;
        return new Fields(own.entity, own.event, millis(own.time), own.count, own.id, false);
    }

    private static long millis(String time) {
        return Instant.parse(time).toEpochMilli();
    }
}
