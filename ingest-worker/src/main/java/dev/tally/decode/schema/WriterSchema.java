package dev.tally.decode.schema;

import dev.tally.decode.protobuf.ProtoFiles;
import java.util.List;
import org.apache.avro.Schema;

/** What a registry has under one id. */
public sealed interface WriterSchema {
    record Avro(Schema schema) implements WriterSchema {}

    /** Its records are read without it. */
    record Json() implements WriterSchema {}

    /** The messages are the top-level ones of the registered file, in their order. */
    record Protobuf(ProtoFiles files, List<String> messages) implements WriterSchema {}
}
