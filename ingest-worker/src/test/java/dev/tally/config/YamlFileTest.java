package dev.tally.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YamlFileTest {
    @Test
    void aNoBreakSpaceIsNamedThoughTheParserStumblesLater(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("tally.yaml"), "zone:\u00a0UTC\nname: shop\n");

        assertThatThrownBy(() -> YamlFile.read(file)).hasMessageContaining("line 1 has a no-break space");
    }
}
