package dev.tally.store.shard;

import dev.tally.redis.Script;

public final class MarkAnswersScript {
    public static final Script SCRIPT = LuaSource.load("shard/mark-answers.lua");

    private MarkAnswersScript() {}
}
