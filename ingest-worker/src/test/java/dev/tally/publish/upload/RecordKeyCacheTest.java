package dev.tally.publish.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecordKeyCacheTest {
    @Test
    void givesAKeyOnlyForTheRecordThatHadIt() {
        RecordKeyCache keys = new RecordKeyCache(1_000);
        keys.add(bytes("first"), bytes("1"));
        keys.add(bytes("filtered"), bytes(""));
        keys.add(bytes("last"), bytes("größe"));

        assertThat(keys.take(bytes("first"))).isEqualTo(bytes("1"));
        assertThat(keys.take(bytes("bad"))).isNull();
        assertThat(keys.take(bytes("filtered"))).isEmpty();
        assertThat(keys.take(bytes("last"))).isEqualTo(bytes("größe"));
        assertThat(keys.take(bytes("last"))).isNull();
    }

    @Test
    void keepsNoneFromTheFirstThatDoesNotFit() {
        RecordKeyCache keys = new RecordKeyCache(25);
        keys.add(bytes("a"), bytes("1"));
        keys.add(bytes("b"), bytes("too long"));
        keys.add(bytes("c"), bytes("3"));

        assertThat(keys.take(bytes("a"))).isEqualTo(bytes("1"));
        assertThat(keys.take(bytes("b"))).isNull();
        assertThat(keys.take(bytes("c"))).isNull();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
