package dev.tally.store.generation;

import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.Position;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.owner.CounterField;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One shard's counts of one month at one instant, all packed. It is the most that a copy holds in memory.
 *
 * @param packed by entity, with the totals among them
 * @param positions where the shard stood at that instant
 * @param floor its {@code floor} field at that instant
 */
record MonthCopy(SeriesNames names, Map<String, byte[]> packed, Map<Partition, Position> positions, String floor) {
    private static final Script READ_MONTH = LuaSource.load("generation/read-month.lua");
    private static final Script HGET = Script.command("HGET");

    /** If sealing changes the month this often while it is read in pages, one long script reads it whole. */
    private static final int PAGED_ATTEMPTS = 3;

    private static final byte[] NOTHING = {};

    /** Leaves out the days from {@code end} on. */
    static MonthCopy read(Shards shards, int shard, YearMonth month, LocalDate end) {
        String sealed = KeyNames.sealed(month);
        String stampField = "stamp:" + sealed;
        for (int attempt = 0; ; attempt++) {
            boolean paged = attempt < PAGED_ATTEMPTS;
            Fields fields = new Fields();
            String stamp = Resp.text(shards.run(shards.call(shard, HGET, Resp.arguments(stampField))));
            if (paged) {
                new HashScanner(shards).walk(List.of(new HashScanner.Hash(shard, sealed)), (hash, page) -> {
                    fields.addAll(page);
                    return true;
                });
            }
            ReplyReader reply = new ReplyReader(shards.run(shards.call(
                    shard, READ_MONTH, Resp.arguments(KeyNames.number(month), KeyNames.number(end), sealed, !paged))));
            if (!reply.hasNext()) {
                throw new UnavailableException("Shard " + shard + " was lost or damaged while it was copied");
            }
            Map<String, String> meta = reply.hash();
            List<?> lives = reply.list();
            long size = reply.number();
            fields.addAll(reply.list());
            if (!paged || (stamp.equals(meta.getOrDefault(stampField, "")) && size == fields.size())) {
                MonthCopy copy = new MonthCopy(
                        new SeriesNames(fields.names),
                        fields.packed,
                        ShardState.positions(meta, new HashMap<>()),
                        meta.getOrDefault("floor", ""));
                Periods periods = shards.layout().periods();
                int first = periods.first(month.atDay(1));
                if (!end.isAfter(month.atEndOfMonth())) {
                    copy.keepSlotsBelow(periods.first(end) - first);
                }
                lives.forEach(live -> copy.addLive(periods, new ReplyReader(live)));
                return copy;
            }
        }
    }

    private void keepSlotsBelow(int end) {
        packed.replaceAll((entity, all) -> {
            PackedMonth kept = new PackedMonth();
            PackedMonth.unpack(all, names, (series, slot, count) -> {
                if (slot < end) {
                    kept.add(series, slot, count);
                }
            });
            return kept.packWith(NOTHING, names);
        });
    }

    private void addLive(Periods periods, ReplyReader live) {
        int slot = periods.slotInMonth(KeyNames.periodOf(periods, live.text()));
        for (ReplyReader fields = live.array(); fields.hasNext(); ) {
            byte[] name = fields.bytes();
            String value = fields.text();
            if (!HashFields.isReserved(name) && !CounterField.isList(name)) {
                String field = Resp.text(name);
                int seriesEnd = field.indexOf(HashFields.BEFORE_ENTITY);
                PackedMonth counts = new PackedMonth();
                for (long addend : LiveValue.addends(value)) {
                    counts.add(field.substring(0, seriesEnd), slot, addend);
                }
                packed.compute(
                        field.substring(seriesEnd + 1),
                        (entity, held) -> counts.packWith(Objects.requireNonNullElse(held, NOTHING), names));
            }
        }
    }

    /** A sealed hash's fields, as they come in. */
    private static final class Fields {
        final Map<String, byte[]> packed = new HashMap<>();
        String names = "";
        private boolean hasNames;

        void addAll(List<?> pairs) {
            for (int i = 0; i < pairs.size(); i += 2) {
                if (HashFields.isSeriesNames(Resp.bytes(pairs.get(i)))) {
                    names = Resp.text(pairs.get(i + 1));
                    hasNames = true;
                } else {
                    packed.put(Resp.text(pairs.get(i)), Resp.bytes(pairs.get(i + 1)));
                }
            }
        }

        int size() {
            return packed.size() + (hasNames ? 1 : 0);
        }
    }
}
