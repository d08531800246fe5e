package dev.tally.event;

/** One mapping, ready to run. Its result depends on the record alone. Not thread-safe. */
public interface RecordDecoder {
    /**
     * Clears {@code out} and fills it with what the record counts. It stays empty for a tombstone or a filtered record.
     *
     * @throws Rejection if the record is bad; {@code out} then means nothing
     * @throws dev.tally.fault.UnavailableException if the schema registry must be waited for
     */
    void decode(RawRecord record, Increments out) throws Rejection;

    /** How many earlier offsets of its partition are searched for a record's id; 0 if ids are not compared. */
    int duplicateWindow();

    /** Whether a repeat must have the earlier record's {@link Increments#contentHash()} as well as its id. */
    boolean comparesContentOfRepeats();
}
