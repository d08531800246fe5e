package dev.tally.store;

import java.util.List;
import java.util.function.Predicate;

/** Some fields of a live or sealed hash. A field that stays in the hash throughout a walk comes at least once. */
record Page(String name, List<?> fields, List<?> values) {
    private static final int HASHES_A_CALL = 200;

    /** Hands over pages until the hashes end or the taker returns false. */
    static void walk(Shards shards, int shard, List<String> names, boolean withValues, Predicate<Page> taker) {
        String cursor = "0";
        for (int done = 0; done < names.size(); ) {
            List<byte[]> arguments = Wire.arguments(withValues ? "values" : "fields", cursor);
            names.stream().skip(done).limit(HASHES_A_CALL).forEach(name -> arguments.add(Wire.utf8(name)));
            List<?> reply = Wire.list(shards.run(shards.call(shard, Scripts.PAGE, arguments)));
            List<?> pages = Wire.list(reply.get(2));
            for (int i = 0; i < pages.size(); i++) {
                List<?> page = Wire.list(pages.get(i));
                if (!taker.test(new Page(names.get(done + i), Wire.list(page.get(0)), Wire.list(page.get(1))))) {
                    return;
                }
            }
            done += (int) Wire.number(reply.get(0));
            cursor = Wire.text(reply.get(1));
        }
    }
}
