package dev.tally.benchmarks.drain;

import java.util.Locale;

/** Tally, its peers and the limit. All but Tally are named as in {@link dev.tally.benchmarks.peer.Peer}. */
enum Contender {
    POLL("Bare poll(), the limit", Long.MAX_VALUE),
    TALLY("Tally", Long.MAX_VALUE),
    FLINK("Flink", Long.MAX_VALUE),
    TEXTBOOK("Textbook micro-batch", Long.MAX_VALUE),
    STREAMS("Kafka Streams", 10_000_000),
    PIPELINED("HINCRBY an event, pipelined", 3_000_000),
    UNPIPELINED("HINCRBY an event", 200_000);

    private final String label;
    private final long eventLimit;

    /** @param eventLimit keeps the slowest from taking most of the benchmark's time */
    Contender(String label, long eventLimit) {
        this.label = label;
        this.eventLimit = eventLimit;
    }

    String label() {
        return label;
    }

    long eventLimit() {
        return eventLimit;
    }

    boolean isPeer() {
        return this != TALLY && this != POLL;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
