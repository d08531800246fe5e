package dev.tally.store.format;

import dev.tally.event.Periods;
import java.util.List;

/** A place in a packed hash where a period's counts go when they are sealed. */
public record PackedSlot(String hash, int slot) {
    /** Its month; and for a minute also its hour, which keeps the minutes apart. */
    public static List<PackedSlot> of(Periods periods, int period) {
        PackedSlot month = new PackedSlot(KeyNames.sealed(periods.month(period)), periods.slotInMonth(period));
        return Periods.isMinute(period)
                ? List.of(month, new PackedSlot(KeyNames.minutes(periods, period), periods.minuteOfDay(period) % 60))
                : List.of(month);
    }
}
