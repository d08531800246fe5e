package dev.tally.event;

/** What is counted about an entity. As text it is the kind, a tab and the event; neither holds a control character. */
public record Series(String kind, String event) {
    public static final String DEFAULT_KIND = "entity";
    public static final char SEPARATOR = '\t';

    public static Series parse(String text) {
        int separator = text.indexOf(SEPARATOR);
        return new Series(text.substring(0, separator), text.substring(separator + 1));
    }

    public String text() {
        return kind + SEPARATOR + event;
    }
}
