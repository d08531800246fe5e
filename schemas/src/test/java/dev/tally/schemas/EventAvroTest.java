package dev.tally.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;

class EventAvroTest {
    private static String readByAvro(Event event) throws IOException {
        return new BinaryMessageDecoder<GenericRecord>(GenericData.get(), EventAvro.SCHEMA)
                .decode(new EventSerializer().serialize("events", event))
                .toString();
    }

    @Test
    void avrosOwnDecoderReadsEveryField() throws IOException {
        Event event = Event.of(123, "view")
                .withTime(Instant.ofEpochMilli(5))
                .withCount(-2)
                .withId("a")
                .withVisitor("v")
                .withProp("device", "mobile");

        assertThat(readByAvro(event)).isEqualToIgnoringWhitespace("""
                {"entity": "123", "event": "view", "time": 5, "count": -2, "id": "a", "visitor": "v",
                 "props": {"device": "mobile"}}""");
    }

    @Test
    void severalEntitiesAreAList() throws IOException {
        assertThat(readByAvro(Event.of(List.of("1", "é"), "impression"))).isEqualToIgnoringWhitespace("""
                {"entity": ["1", "é"], "event": "impression", "time": null, "count": 1, "id": null,
                 "visitor": null, "props": {}}""");
    }

    @Test
    void aRecordIsKeyedByItsFirstEntity() {
        assertThat(Event.of(List.of("7", "8"), "view").toRecord("events").key()).isEqualTo("7");
    }

    @Test
    void anEmptyEntityIsRefusedBeforeItIsSent() {
        assertThatIllegalArgumentException().isThrownBy(() -> Event.of("", "view"));
    }
}
