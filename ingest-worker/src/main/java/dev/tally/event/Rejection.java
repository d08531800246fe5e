package dev.tally.event;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why a record cannot be counted. A bad record is ordinary input, so this carries no stack trace. */
public final class Rejection extends Exception {
    /** The labels of dead letters and metrics. */
    public enum Reason {
        UNKNOWN_FORMAT,
        UNKNOWN_SCHEMA,
        MALFORMED,
        MISSING_FIELD,
        BAD_VALUE,
        BAD_TIME,
        BAD_EXPRESSION,
        OVER_LIMIT,
        OUT_OF_RANGE;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final Reason reason;
    private final String detail;
    private final @Nullable String refusedSchema;

    /** The detail is one line that names the cause and, where a setting is the likely one, that setting. */
    public Rejection(Reason reason, String detail) {
        this(reason, detail, null);
    }

    /** For a verdict of the schema registry's on this id or GUID, which may change later. */
    public Rejection(Reason reason, String detail, @Nullable String refusedSchema) {
        super(reason.label() + ": " + detail, null, false, false);
        this.reason = reason;
        this.detail = detail;
        this.refusedSchema = refusedSchema;
    }

    public Reason reason() {
        return reason;
    }

    public @Nullable String refusedSchema() {
        return refusedSchema;
    }

    public String detail() {
        return detail;
    }
}
