package dev.tally.store;

import java.util.List;
import java.util.function.Predicate;

/** Some fields of a live or sealed hash. A field that stays in the hash throughout a walk comes at least once. */
record Page(List<?> fields, List<?> values) {
    /** Hands over pages until the hash ends or the taker returns false. */
    static void walk(Shards shards, int shard, String name, boolean withValues, Predicate<Page> taker) {
        String cursor = "0";
        boolean wanted;
        do {
            List<byte[]> arguments = Wire.arguments(name, cursor, withValues ? "values" : "fields");
            List<?> reply = Wire.list(shards.run(shards.call(shard, Scripts.PAGE, arguments)));
            cursor = Wire.text(reply.get(0));
            wanted = taker.test(new Page(Wire.list(reply.get(1)), Wire.list(reply.get(2))));
        } while (wanted && !cursor.equals("0"));
    }
}
