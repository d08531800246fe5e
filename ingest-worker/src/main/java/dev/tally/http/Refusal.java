package dev.tally.http;

/** Ends a request with an error status and a message for the caller. */
public final class Refusal extends RuntimeException {
    private final int status;
    private final String reason;

    public Refusal(int status, String reason) {
        super(reason, null, false, false);
        this.status = status;
        this.reason = reason;
    }

    public Reply reply() {
        return Reply.error(status, reason, null);
    }
}
