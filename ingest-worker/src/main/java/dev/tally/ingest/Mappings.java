package dev.tally.ingest;

import dev.tally.event.RecordDecoder;
import dev.tally.store.History;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** This worker's mapping, and decoders for it and for the earlier ones that the store has recorded. */
public final class Mappings {
    private final String text;
    private final String id;
    private final Function<String, RecordDecoder> compiler;
    private final Map<String, RecordDecoder> decoders = new HashMap<>();

    public Mappings(String text, Function<String, RecordDecoder> compiler) {
        this.text = text;
        this.id = History.idOf(text);
        this.compiler = compiler;
    }

    String id() {
        return id;
    }

    String text() {
        return text;
    }

    /** For the poll loop alone. */
    RecordDecoder decoder(String mappingId, Survey survey) {
        return decoders.computeIfAbsent(
                mappingId, unused -> compiler.apply(mappingId.equals(id) ? text : survey.mappingText(mappingId)));
    }
}
