package dev.tally.store.generation;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Generation;
import dev.tally.store.format.Layout;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreLocation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What shard 0 says of a recount: its progress, and the generation that must be removed if it is cut. That is the new
 * one before the switch, and the old one after it. The recount that the record names is the only one that may switch.
 */
public final class RecountRecord {
    private static final Script WRITE = LuaSource.load("generation/record-recount.lua");
    private static final Script HMGET = Script.command("HMGET");

    private final Shards holder;
    private String leftover;
    private final String progress;

    private RecountRecord(Shards holder, String leftover, String progress) {
        this.holder = holder;
        this.leftover = leftover;
        this.progress = progress;
    }

    public static RecountRecord of(Shards holder) {
        ReplyReader fields = new ReplyReader(holder.run(holder.call(0, HMGET, Resp.arguments("leftover", "recount"))));
        return new RecountRecord(holder, fields.text(), fields.text());
    }

    /** All servers that may hold keys of any generation of the store. Some may be named twice. */
    public static List<ScriptRunner> serversInUse(ScriptRunner configured, Shards current) {
        return Stream.concat(Stream.of(configured, current.redis()), of(current).leftover().map(Shards::redis).stream())
                .distinct()
                .toList();
    }

    /** As it was when it was read. */
    public Optional<RecountProgress> progress() {
        return progress.isEmpty() ? Optional.empty() : Optional.of(RecountProgress.parse(progress));
    }

    public Optional<Shards> leftover() {
        if (leftover.isEmpty()) {
            return Optional.empty();
        }
        Generation other = Generation.parse(leftover);
        ScriptRunner redis =
                other.servers().isEmpty() ? holder.redis() : holder.redis().at(other.servers(), other.ranged());
        return Optional.of(new Shards(
                new StoreLocation(redis, other),
                holder.settings(),
                Layout.parse(other.formerLayouts().get(0))));
    }

    /** False, and nothing changes, if another recount has written the record since, or the holder was replaced. */
    public synchronized boolean write(Shards other, RecountProgress now) {
        return replace(leftoverText(other, holder), now.text());
    }

    public synchronized boolean clear() {
        return replace("", "");
    }

    private boolean replace(String newLeftover, String newProgress) {
        boolean written =
                Resp.number(holder.run(holder.call(0, WRITE, Resp.arguments(leftover, newLeftover, newProgress)))) == 1;
        leftover = written ? newLeftover : leftover;
        return written;
    }

    /** A generation's text with its own layout, and with its servers only if they are not the holder's. */
    static String leftoverText(Shards other, Shards holder) {
        ScriptRunner redis = other.redis();
        return new Generation(
                        other.generation().number(),
                        redis.hasServersOf(holder.redis()) ? List.of() : redis.urls(),
                        redis.ranged(),
                        List.of(other.layoutText()))
                .text();
    }

    /** Stops the recount that wrote the record from switching, and keeps the name of what it leaves. */
    public synchronized boolean disown() {
        return replace(leftover + "\t", progress);
    }

    public synchronized boolean names(Shards other) {
        return leftover.equals(leftoverText(other, holder));
    }
}
