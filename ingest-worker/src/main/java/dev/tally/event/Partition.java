package dev.tally.event;

/** One partition of a topic. */
public record Partition(String topic, int number) {
    /** Reads what {@link #toString()} wrote. */
    public static Partition parse(String text) {
        int dash = text.lastIndexOf('-');
        return new Partition(text.substring(0, dash), Integer.parseInt(text.substring(dash + 1)));
    }

    @Override
    public String toString() {
        return topic + "-" + number;
    }
}
