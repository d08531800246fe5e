package dev.tally.http.server;

/** Ends a request with an error status and a message for the caller. */
public final class HttpStatusException extends RuntimeException {
    private final int status;
    private final String reason;

    public HttpStatusException(int status, String reason) {
        super(reason, null, false, false);
        this.status = status;
        this.reason = reason;
    }

    public Reply reply() {
        return Reply.error(status, reason, null);
    }
}
