package dev.tally.cli.option;

import picocli.CommandLine.Option;

/** For the commands that can make a store. */
public final class UnreadableOption {
    @Option(
            names = "--reject-unreadable",
            description = "Lets a new store go on although its first records are all bad.")
    public boolean reject;
}
