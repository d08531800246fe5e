package dev.tally.benchmarks.peer;

import com.fasterxml.jackson.databind.ObjectMapper;

/** The entry point of a peer's JVM, which takes the peer's name and its {@link PeerJob} as JSON. */
public enum Peer {
    POLL,
    FLINK,
    STREAMS,
    TEXTBOOK,
    PIPELINED,
    UNPIPELINED;

    /** Bare poll() counts nothing, and leaves the number of records that it read under this key. */
    public static final String POLLED_KEY = "polled";

    public static void main(String[] args) throws Exception {
        PeerJob job = new ObjectMapper().readValue(args[1], PeerJob.class);
        switch (valueOf(args[0])) {
            case POLL -> PlainConsumers.pollOnly(job);
            case FLINK -> FlinkPeer.run(job);
            case STREAMS -> StreamsPeer.run(job);
            case TEXTBOOK -> PlainConsumers.textbook(job);
            case PIPELINED -> PlainConsumers.pipelined(job);
            case UNPIPELINED -> PlainConsumers.unpipelined(job);
        }
    }
}
