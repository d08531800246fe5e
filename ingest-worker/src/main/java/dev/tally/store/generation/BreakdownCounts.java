package dev.tally.store.generation;

import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.owner.CounterField;
import dev.tally.store.owner.Owner;
import dev.tally.store.owner.PackedPages;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** Takes a month's breakdowns apart, to be flushed again as the sums that they were made of. */
public final class BreakdownCounts {
    /** Takes sums as a batch holds those of breakdowns. */
    public interface Sink {
        void add(int period, byte[] series, byte[] id, long count);

        /** One shard's month has been given. */
        void endMonth();
    }

    interface EntryVisitor {
        void accept(Owner owner, String value, byte[] packed, SeriesNames names);
    }

    private BreakdownCounts() {}

    /** Leaves out the periods from {@code end} on. */
    static void visit(MonthDump dump, Periods periods, int end, Sink sink) {
        dump.keys().forEach((name, items) -> {
            if (!KeyNames.isOfBreakdowns(name)) {
                return;
            }
            int first = KeyNames.firstPeriodOf(periods, name);
            if (KeyNames.isLive(KeyNames.baseName(name))) {
                visitLive(items, first, sink);
                return;
            }
            forEachEntry(name, items, (owner, value, packed, names) -> {
                byte[] id = id(owner, value);
                PackedMonth.unpack(packed, names, (series, slot, count) -> {
                    if (first + slot < end) {
                        sink.add(first + slot, Resp.utf8(Series.SEPARATOR + series), id, count);
                    }
                });
            });
        });
        if (dump.keys().keySet().stream().anyMatch(KeyNames::isOfBreakdowns)) {
            sink.endMonth();
        }
    }

    private static void visitLive(List<byte[]> items, int period, Sink sink) {
        for (int i = 0; i < items.size(); i += 2) {
            CounterField counter = CounterField.parse(items.get(i));
            if (counter != null && !counter.owner().breakdown().isEmpty()) {
                for (long addend : LiveValue.addends(Resp.text(items.get(i + 1)))) {
                    sink.add(
                            period,
                            Resp.utf8(Series.SEPARATOR + counter.series()),
                            id(counter.owner(), counter.value()),
                            addend);
                }
            }
        }
    }

    /** Gives each packed month in a packed hash, or in a hash of pages. */
    static void forEachEntry(String name, List<byte[]> items, EntryVisitor visitor) {
        String text = "";
        for (int i = 0; i < items.size(); i += 2) {
            text = HashFields.isSeriesNames(items.get(i)) ? Resp.text(items.get(i + 1)) : text;
        }
        SeriesNames names = new SeriesNames(text);
        for (int i = 0; i < items.size(); i += 2) {
            if (HashFields.isSeriesNames(items.get(i))) {
                continue;
            }
            Owner owner = Owner.parse(items.get(i), 0);
            byte[] stored = items.get(i + 1);
            if (KeyNames.isOfBreakdowns(name) && owner.breakdown().isEmpty()) {
                continue;
            }
            if (!KeyNames.isPages(name)) {
                visitor.accept(owner, "", stored, names);
            } else if (PackedPages.parse(stored).pages() == 0) {
                PackedPages.readEntries(
                        stored, (key, packed) -> visitor.accept(owner, PackedPages.valueIn(key), packed, names));
            }
        }
    }

    private static byte[] id(Owner owner, String value) {
        ByteArrayOutputStream id = new ByteArrayOutputStream();
        id.writeBytes(owner.field());
        if (!value.isEmpty()) {
            id.write(Owner.SEPARATOR);
            id.writeBytes(Resp.utf8(value));
        }
        return id.toByteArray();
    }
}
