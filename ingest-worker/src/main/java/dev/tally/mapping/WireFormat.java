package dev.tally.mapping;

import java.util.Locale;

/** How the format of a record's value is known. */
public enum WireFormat {
    /** By the record's marker: JSON, Avro single-object or Confluent framing. */
    AUTO,
    /** Every record is an Avro body, with no marker, in the mapping's one schema. */
    AVRO_BARE,
    /** As {@link #AUTO}, but a record with no marker is the mapping's one Protobuf message. */
    PROTOBUF_BARE;

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
