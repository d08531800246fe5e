package dev.tally.cli.output;

import dev.tally.query.rows.ControlCharacters;

/** Keeps a user's text from acting on the terminal that shows it. */
public final class SafeText {
    private SafeText() {}

    public static String forTerminal(String text) {
        return ControlCharacters.escape(text, "");
    }
}
