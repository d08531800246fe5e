package dev.tally.ingest.resume;

/** Why a partition cannot go on until an operator accepts a loss or restores what is missing. */
public record StopReason(Kind kind, String message) {
    public enum Kind {
        GAP,
        TRUNCATED,
        RECREATED,
        DAMAGED
    }

    public String advice() {
        // Accepting first would give up what an archive still has.
        String better = kind == Kind.TRUNCATED ? "" : ". If there is an archive, run `tally rebuild`";
        return message + better + ". To go on and mark those counts as incomplete, run `tally offsets --accept`"
                + (kind == Kind.RECREATED ? ". For a mirror, add `--resume-from same-offsets`, or a time" : "");
    }
}
