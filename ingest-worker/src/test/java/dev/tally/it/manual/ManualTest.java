package dev.tally.it.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ManualTest {
    @Test
    void everyRelativeLinkLeadsToAFileAndItsAnchor() throws IOException {
        List<String> broken = ManualPage.all().stream()
                .flatMap(page -> page.relativeLinks().stream()
                        .filter(link -> !resolves(page, link))
                        .map(link -> page + ": " + link))
                .toList();

        assertThat(broken).isEmpty();
    }

    @Test
    void aMissingFileOrAnchorIsNoticed() {
        ManualPage page = new ManualPage(
                ManualPage.ROOT.resolve("README.md"),
                "# A `top` list\n[a](#a-top-list) [b](#top) [c](absent.md) [d](CONTRIBUTING.md#absent) [e](LICENSE)");

        assertThat(page.relativeLinks())
                .hasSize(5)
                .filteredOn(link -> resolves(page, link))
                .containsExactly("#a-top-list", "LICENSE");
    }

    @Test
    void everyGuideLeadsWithAnExampleThatRuns() throws IOException {
        assertThat(ManualPage.all())
                .filteredOn(page -> page.file().startsWith(ManualPage.ROOT.resolve("docs/guide")))
                .isNotEmpty()
                .allMatch(ManualPage::leadsWithAnExampleThatRuns);
    }

    private static boolean resolves(ManualPage page, String link) {
        String[] parts = link.split("#", 2);
        if (parts[0].isEmpty()) {
            return page.anchors().contains(parts[1]);
        }
        Path target = page.file().resolveSibling(parts[0]);
        return Files.exists(target)
                && (parts.length == 1 || ManualPage.read(target).anchors().contains(parts[1]));
    }
}
