package dev.tally.decode.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.ComputedValue;
import dev.tally.decode.field.Field;
import dev.tally.event.Increments;
import dev.tally.event.Rejection;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TermsTest {
    private final Field root = Field.root();
    private final ComputedValue.Compiler compiler = Expressions.compiler(root, Map.of("merged", Map.of("17", "18")));
    private final Cells cells = new Cells();
    private final Increments out = new Increments();

    private int cellOf(String name) {
        return root.descend(List.of(name)).cell;
    }

    private String forSku(String expression, long sku) throws Rejection {
        ComputedValue value = compiler.compile(expression, "entity");
        cells.reset(root, out);
        cells.set(cellOf("sku"), Cells.WHOLE, sku);
        value.compute(cells, null);
        return cells.show(value.cell());
    }

    @Test
    void aTableIsAskedByAKeysText() throws Rejection {
        assertThat(forSku("tables.merged[?record.sku].orValue(record.sku)", 17)).isEqualTo("\"18\"");
        assertThat(forSku("tables.merged[?record.sku].orValue(record.sku)", 5)).isEqualTo("5");
        assertThat(forSku("record.sku in tables.merged ? tables['merged'][record.sku] : 'no'", 17))
                .isEqualTo("\"18\"");
        assertThatThrownBy(() -> forSku("tables.merged[record.sku]", 5))
                .hasMessageEndingWith("record.sku is 5, which the table merged lacks");
    }

    @Test
    void urlsThatNeverRepeatMakeNoObjects() throws Rejection {
        ComputedValue condition = compiler.compile(
                "record.status < 400 && record.url.startsWith('/listing/') && !record.agent.matches('(?i)bot|crawl')",
                "if");
        ComputedValue entity =
                compiler.compile("'NO:' + regex.extract(record.url, '/listing/([0-9]+)').value()", "entity");
        int status = cellOf("status");
        int url = cellOf("url");
        int agent = cellOf("agent");
        byte[] firefox = "Firefox/123".getBytes(UTF_8);
        byte[][] urls = IntStream.range(0, 40_000)
                .mapToObj(i -> ("/listing/" + i % 100 + "?click=" + i).getBytes(UTF_8))
                .toArray(byte[][]::new);
        ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = 0;
        long passed = 0;
        for (int i = 0; i < urls.length; i++) {
            before = i == urls.length / 2 ? thread.getCurrentThreadAllocatedBytes() : before;
            out.clear();
            cells.reset(root, out);
            cells.set(status, Cells.WHOLE, 200);
            cells.setText(url, urls[i], 0, urls[i].length);
            cells.setText(agent, firefox, 0, firefox.length);
            condition.compute(cells, null);
            entity.compute(cells, null);
            passed += cells.value(condition.cell());
        }

        long allocated = thread.getCurrentThreadAllocatedBytes() - before;
        assertThat(allocated).as("under a byte a record").isLessThan(urls.length / 2);
        assertThat(passed).isEqualTo(urls.length);
        assertThat(cells.string(entity.cell())).isEqualTo("NO:99");
    }
}
