package dev.tally.store.read;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.owner.Owner;
import dev.tally.store.owner.PackedPages;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.ShardCounts.HashValues;
import dev.tally.store.read.ShardCounts.Page;
import dev.tally.store.shard.Shards;
import dev.tally.support.MemoryBudget;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The pages and the chunks of lists that a first read of some entities has found to exist. They are read in short steps, so
 * they may be added to it only if those entities have had nothing sealed meanwhile.
 */
final class RemainingParts {
    private static final Script HMGET = Script.command("HMGET");
    private static final int PARTS_PER_STEP = 256;
    /** Once there are so many, further entities wait for another read. It bounds the replies that are held at once. */
    private static final int ENOUGH_PARTS = 2_000;

    private record WantedPages(int entityIndex, HashValues hash, Owner owner, List<Integer> pages) {}

    private final Shards shards;
    private final Selection selection;
    private final ShardCounts first;
    private final List<ListReads.Wanted> chunks = new ArrayList<>();
    private final List<WantedPages> pages = new ArrayList<>();
    private final List<Integer> entitiesWithParts = new ArrayList<>();
    private int parts;
    private int entities;
    private long charged;

    RemainingParts(Shards shards, Selection selection, ShardCounts first) {
        this.shards = shards;
        this.selection = selection;
        this.first = first;
        List<HashValues> paged =
                first.hashes().stream().filter(hash -> hash.key().pages).toList();
        if (paged.isEmpty() && first.lists().isEmpty()) {
            return;
        }
        Map<Integer, List<ListReads.Found>> heads = first.listsByEntity();
        for (; entities < first.entities().size() && parts < ENOUGH_PARTS; entities++) {
            int before = parts;
            heads.getOrDefault(entities, List.of()).forEach(this::addChunks);
            paged.forEach(hash -> addPages(hash, entities));
            if (parts > before) {
                entitiesWithParts.add(entities);
            }
        }
    }

    private void addChunks(ListReads.Found head) {
        ListReads.Wanted list = head.list();
        for (int chunk = 0; chunk < head.chunksLeft(); chunk++, parts++) {
            chunks.add(new ListReads.Wanted(
                    list.entityIndex(), list.hash(), list.owner(), list.owner().listField(chunk)));
        }
    }

    private void addPages(HashValues hash, int entityIndex) {
        for (int i = 0; i < hash.breakdowns().size(); i++) {
            PackedPages head = PackedPages.parse(hash.value(entityIndex, i, 0));
            Owner owner = new Owner(
                    first.entities().get(entityIndex), hash.breakdowns().get(i));
            List<Integer> wanted = head.pages() == 0 ? List.of() : pagesToRead(head, hash.names(), owner);
            for (int from = 0; from < wanted.size(); from += PARTS_PER_STEP) {
                pages.add(new WantedPages(
                        entityIndex,
                        hash,
                        owner,
                        wanted.subList(from, Math.min(wanted.size(), from + PARTS_PER_STEP))));
            }
            parts += wanted.size();
        }
    }

    private List<Integer> pagesToRead(PackedPages head, SeriesNames names, Owner owner) {
        List<String> keys = selection.events();
        if (!owner.breakdown().isEmpty()) {
            // The key of a series without a name also holds its event.
            keys = names.isFull()
                    ? List.of()
                    : selection.breakdowns().getOrDefault(owner.breakdown(), Set.of()).stream()
                            .map(PackedPages::keyOfValue)
                            .toList();
        }
        return keys.isEmpty()
                ? IntStream.range(0, head.pages()).boxed().toList()
                : keys.stream()
                        .map(key -> head.pageOf(PackedPages.hash(key)))
                        .distinct()
                        .toList();
    }

    boolean isEmpty() {
        return parts == 0;
    }

    /** Those that have parts to read, in the order of the first read. */
    List<String> entities() {
        return entitiesWithParts.stream().map(first.entities()::get).toList();
    }

    /** The first read with these parts, and perhaps with fewer entities. The parts are charged until {@link #release}. */
    ShardCounts read() {
        List<ListReads.Found> lists = new ArrayList<>(first.lists());
        for (int from = 0; from < chunks.size(); ) {
            ListReads some = new ListReads(selection, false);
            chunks.subList(from, Math.min(chunks.size(), from + PARTS_PER_STEP))
                    .forEach(chunk -> some.add(List.of(chunk)));
            ReadCommandsScript.Result result = ReadCommandsScript.readLists(shards, first.shard(), some);
            result.lists().forEach(list -> charge(list.heapBytes()));
            lists.addAll(result.lists());
            from += result.groupsRead();
        }
        List<Page> found = new ArrayList<>();
        for (int from = 0, to = 0; from < pages.size(); from = to) {
            for (int size = 0; to < pages.size() && size < PARTS_PER_STEP; to++) {
                size += pages.get(to).pages().size();
            }
            readPages(pages.subList(from, to), found);
        }
        return new ShardCounts(
                first.shard(),
                first.entities().subList(0, entities),
                first.hashes(),
                lists,
                found,
                first.coverage(),
                first.offsets());
    }

    private void charge(long bytes) {
        MemoryBudget.charge(bytes);
        charged += bytes;
    }

    void release() {
        charge(-charged);
    }

    private void readPages(List<WantedPages> some, List<Page> found) {
        int shard = first.shard();
        Iterator<Object> replies = shards.run(some.stream()
                        .map(wanted -> new ScriptCall(
                                shards.deploymentOf(shard),
                                HMGET,
                                List.of(shards.key(shard, wanted.hash().key().name)),
                                () -> wanted.pages().stream()
                                        .map(wanted.owner()::pageField)
                                        .toList()))
                        .toList())
                .iterator();
        for (WantedPages wanted : some) {
            for (Object page : Resp.list(replies.next())) {
                charge(Resp.bytes(page).length);
                found.add(new Page(
                        wanted.entityIndex(), wanted.hash(), wanted.owner().breakdown(), Resp.bytes(page)));
            }
        }
    }

    /** Takes a later read of some of {@link #entities}. Sealing changes a packed value or the head of some pages. */
    boolean isUnchangedIn(ShardCounts later) {
        return IntStream.range(0, later.entities().size())
                .allMatch(i -> later.packedValues(i)
                        .equals(first.packedValues(
                                first.entities().indexOf(later.entities().get(i)))));
    }
}
