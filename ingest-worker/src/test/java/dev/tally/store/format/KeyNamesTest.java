package dev.tally.store.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.util.JedisClusterCRC16;

class KeyNamesTest {
    @ParameterizedTest
    @CsvSource({"256, 3", "256, 7", "16, 4", "1000, 5"})
    void shardsSpreadEvenlyOverAClustersNodes(int shards, int nodes) {
        String[] prefixes = KeyNames.prefixes("tally", shards);

        assertThat(prefixes).doesNotHaveDuplicates();
        assertThat(Arrays.stream(prefixes)
                        .collect(Collectors.groupingBy(
                                prefix -> JedisClusterCRC16.getSlot(prefix) * nodes / 16_384, Collectors.counting()))
                        .values())
                .hasSize(nodes)
                .allSatisfy(held -> assertThat(held).isBetween(shards / nodes - 4L, shards / nodes + 4L));
    }
}
