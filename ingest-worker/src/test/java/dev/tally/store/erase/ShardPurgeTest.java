package dev.tally.store.erase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.store.shard.LuaSource;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShardPurgeTest {
    @Test
    void knowsEveryKindOfKeyThatAShardCanHave() {
        Matcher table = Pattern.compile("local TYPES = \\{([^}]*)}")
                .matcher(LuaSource.load("shard/common.lua").source());
        assertThat(table.find()).isTrue();
        List<String> kinds = Pattern.compile("(\\w+) = ")
                .matcher(table.group(1))
                .results()
                .map(kind -> kind.group(1))
                // The migration has removed these before any purge.
                .filter(kind -> !Set.of("uv", "rare").contains(kind))
                .flatMap(kind ->
                        kind.equals("by") ? Stream.of("by-live", "by-sealed", "by-sealed-pages") : Stream.of(kind))
                .toList();

        assertThat(kinds)
                .contains("live", "sealed")
                .allSatisfy(kind ->
                        assertThat(ShardPurge.Content.of(kind + ":202601")).isNotNull());
    }

    @Test
    void refusesAKeyOfAnUnknownKind() {
        assertThatThrownBy(() -> ShardPurge.Content.of("funnels:202601")).hasMessageContaining("unknown kind");
    }
}
