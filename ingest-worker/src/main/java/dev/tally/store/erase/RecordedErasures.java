package dev.tally.store.erase;

import dev.tally.event.Erasures;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.List;

/**
 * The erasures as the shards record them. Each has the version that its writers must filter by, and the version that it
 * has been purged of. Shard 0 also has the list, for backups and for users who may not read its topic.
 */
public final class RecordedErasures {

    private static final Script RECORD = LuaSource.load("erase/record-erasures.lua");
    private static final Script HMGET = Script.command("HMGET");

    private final Shards shards;
    private final List<String> versions = new ArrayList<>();
    private final List<Integer> unpurged = new ArrayList<>();

    public RecordedErasures(Shards shards) {
        this.shards = shards;
        List<Object> replies = shards.run(shards.all().stream()
                .map(shard -> shards.call(shard, HMGET, Resp.arguments("erasures", "erased")))
                .toList());
        for (int shard : shards.all()) {
            ReplyReader fields = new ReplyReader(replies.get(shard));
            versions.add(fields.text());
            if (!fields.text().equals(versions.get(shard))) {
                unpurged.add(shard);
            }
        }
    }

    /** The shards that may still hold erased data. */
    public List<Integer> unpurged() {
        return unpurged;
    }

    /** Shard 0's copy, as it is now. */
    public Erasures list() {
        if (versions.get(0).isEmpty()) {
            return Erasures.NONE;
        }
        ScriptCall read = new ScriptCall(
                shards.deploymentOf(0), HMGET, List.of(shards.key(0, KeyNames.ERASURES)), () -> Resp.arguments("list"));
        return Erasures.parse(new ReplyReader(shards.run(read)).bytes()).orElse(Erasures.NONE);
    }

    /**
     * Brings every shard to the recorded erasures together with the given ones, and returns those. Each shard that changes
     * fences its writers, and then awaits its purge.
     *
     * @param more read after this object was made, so that a shard cannot seem to be ahead of them
     * @param evenIfIncomplete also if a shard has recorded more erasures than can now be found
     */
    public Erasures record(Erasures more, boolean evenIfIncomplete) {
        Erasures copy = list();
        Erasures all = copy.and(more);
        if (!evenIfIncomplete && versions.stream().anyMatch(version -> Erasures.sizeOf(version) > all.size())) {
            throw new UnavailableException(
                    "Shard 0 has lost some of the store's erasures, and Kafka does not give them: allow Read on the topic "
                            + shards.settings().name() + ".erasures, or erase those ids again");
        }
        String version = all.version();
        List<Integer> behind = shards.all().stream()
                .filter(shard -> !versions.get(shard).equals(version)
                        || (shard == 0 && !copy.version().equals(version)))
                .toList();
        // The list comes first, for whoever then meets its version.
        if (behind.contains(0)) {
            write(List.of(0), version, all.toBytes());
        }
        write(behind.stream().filter(shard -> shard > 0).toList(), version, new byte[0]);
        return all;
    }

    private void write(List<Integer> some, String version, byte[] list) {
        List<ScriptCall> calls = new ArrayList<>();
        for (int shard : some) {
            List<byte[]> arguments = Resp.arguments(shards.layoutText(), versions.get(shard), version);
            arguments.add(list);
            calls.add(shards.call(shard, RECORD, List.of(KeyNames.ERASURES), () -> arguments));
            if (!unpurged.contains(shard)) {
                unpurged.add(shard);
            }
        }
        if (shards.run(calls).stream().anyMatch(reply -> Resp.number(reply) < 0)) {
            throw new UnavailableException("A shard changed or went missing while the erasures were recorded in it");
        }
    }
}
