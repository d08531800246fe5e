package dev.tally.cli.option;

import picocli.CommandLine.Option;

/** The way to read a store that has never caught up, as a mixin. */
public final class PartialOption {
    @Option(names = "--partial", description = "Also answers while a first count or a recount is catching up.")
    private boolean partial;

    public boolean isGiven() {
        return partial;
    }
}
