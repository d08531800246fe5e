package dev.tally.event;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShardingTest {
    @Test
    void theShardIsTheCrc32OfTheIdModuloTheShards() {
        // CRC-32's published check value is 0xCBF43926.
        assertThat(new Sharding(256, List.of()).shardOf("123456789")).isEqualTo(0x26);
    }

    @Test
    void eachRangeFillsItsOwnBlockOfShards() {
        Sharding sharding = new Sharding(
                256, List.of(new IdRange(0, 9_999), new IdRange(10_000, 19_999), new IdRange(20_000, 29_999)));

        assertThat(IntStream.range(0, 30_000))
                .allMatch(id -> Sharding.blockOf(sharding.shardOf(id.toString()), 256, 3) == id / 10_000);
        assertThat(IntStream.range(0, 30_000)
                        .map(id -> sharding.shardOf("" + id))
                        .distinct())
                .hasSize(256);
        assertThat(List.of("-1", "30000", "abc", "1.5")).allMatch(id -> sharding.shardOf(id) == Sharding.NONE);
    }
}
