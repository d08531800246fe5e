package dev.tally.it.chaos;

/** What the chaos run does, and to what. */
enum Fault {
    KILL_WORKER(Target.WORKER),
    PAUSE_WORKER(Target.WORKER),
    KILL_REDIS(Target.REDIS),
    PAUSE_REDIS(Target.REDIS),
    /** The replica that takes over lacks writes that the primary had confirmed. */
    KILL_REDIS_AHEAD_OF_REPLICA(Target.REDIS),
    KILL_BROKER(Target.BROKER),
    PAUSE_BROKER(Target.BROKER),
    /** To another number of shards. It is run again until it succeeds. */
    RECOUNT(Target.STORE),
    KILL_RECOUNT(Target.STORE);

    enum Target {
        WORKER,
        REDIS,
        BROKER,
        STORE
    }

    final Target target;

    Fault(Target target) {
        this.target = target;
    }

    /** Whether the victim stays away for a time that the schedule draws. The others return as soon as they can. */
    boolean isHeld() {
        return this == PAUSE_WORKER
                || this == KILL_REDIS
                || this == PAUSE_REDIS
                || this == PAUSE_BROKER
                || this == KILL_RECOUNT;
    }
}
