package dev.tally.store.read;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.read.ShardCounts.RarePage;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * Reads the further pages of an entity with very many live series, by one short script a page. Each page shows that
 * nothing was sealed since the first, so a counter is neither missed nor counted as both live and sealed.
 */
final class ReadRareSeriesScript {
    private static final Script SCRIPT = LuaSource.load("read/read-rare-series.lua");

    private ReadRareSeriesScript() {}

    /** Empty if the shard has changed meanwhile, and must be read again. */
    static Optional<ShardCounts> readRemainingPages(Shards shards, ShardCounts counts) {
        Instant asOf = counts.coverage().asOf();
        List<RarePage> pages = new ArrayList<>(counts.rarePages());
        for (int i = 0; i < pages.size(); i++) {
            RarePage page = pages.get(i);
            if (!page.cursor().isEmpty()) {
                List<byte[]> arguments = Resp.arguments(
                        shards.layoutText(),
                        asOf == null ? 0 : asOf.toEpochMilli(),
                        page.hash(),
                        page.entity(),
                        page.version());
                arguments.add(HexFormat.of().parseHex(page.cursor()));
                Object reply = shards.run(shards.call(counts.shard(), SCRIPT, arguments));
                if (Resp.list(reply).isEmpty()) {
                    return Optional.empty();
                }
                pages.add(parsePage(reply));
            }
        }
        return Optional.of(counts.withRarePages(pages));
    }

    static RarePage parsePage(Object reply) {
        ReplyReader page = new ReplyReader(reply);
        return new RarePage(
                page.text(),
                page.text(),
                page.text(),
                page.text(),
                HexFormat.of().formatHex(page.bytes()));
    }
}
