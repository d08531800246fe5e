package dev.tally.http.token;

/** A token that gives no rights. The message is for whoever sent it. */
public final class InvalidTokenException extends Exception {
    InvalidTokenException(String message) {
        super(message, null, false, false);
    }
}
