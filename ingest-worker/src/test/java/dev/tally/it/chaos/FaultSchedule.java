package dev.tally.it.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The faults of a run, which its seed decides. */
final class FaultSchedule {
    /** @param pick chooses the victim among its kind */
    record Blow(Fault fault, int pick, Duration hold) {
        @Override
        public String toString() {
            return fault.isHeld() ? fault + " for " + hold.toMillis() + " ms" : fault.toString();
        }
    }

    /** On both sides of the time after which a worker or a Redis node is taken for dead. */
    private static final int MAX_HOLD_MILLIS = 5_000;

    private FaultSchedule() {}

    /** Rounds of faults that strike together, each at another target. Every kind comes once before any comes again. */
    static List<List<Blow>> rounds(long seed, int faults) {
        Random random = new Random(seed);
        List<Fault> deck = new ArrayList<>();
        List<List<Blow>> rounds = new ArrayList<>();
        for (int dealt = 0; dealt < faults; dealt++) {
            if (deck.isEmpty()) {
                deck.addAll(List.of(Fault.values()));
                Collections.shuffle(deck, random);
            }
            Blow blow = new Blow(
                    deck.remove(0),
                    random.nextInt(Integer.MAX_VALUE),
                    Duration.ofMillis(random.nextInt(MAX_HOLD_MILLIS)));
            boolean joins = !rounds.isEmpty()
                    && random.nextBoolean()
                    && rounds.get(rounds.size() - 1).stream()
                            .noneMatch(other -> other.fault.target == blow.fault.target);
            if (!joins) {
                rounds.add(new ArrayList<>());
            }
            rounds.get(rounds.size() - 1).add(blow);
        }
        return rounds;
    }
}
