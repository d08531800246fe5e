package dev.tally.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final int MB = 1 << 20;

    private final MemoryBudget budget = new MemoryBudget(8 * MB);

    /** Null if a new reservation gets so much. */
    private MemoryBudget.ExceededException refusalOf(long bytes) {
        try {
            budget.newReservation().add(bytes);
            return null;
        } catch (MemoryBudget.ExceededException e) {
            return e;
        }
    }

    @Test
    void largeReservationsLeaveAnEighthToSmallOnes() {
        assertThat(refusalOf(7 * MB + 1).fitsAlone()).isFalse();
        assertThat(refusalOf(7 * MB)).isNull();
        assertThat(refusalOf(MB / 2).fitsAlone()).isTrue();
        for (int i = 0; i < 4; i++) {
            assertThat(refusalOf(MB / 4)).isNull();
        }
        assertThat(refusalOf(1).fitsAlone()).isTrue();
    }

    @Test
    void chargesGoToTheWorkingReservationUntilItIsReleased() {
        MemoryBudget.Reservation reservation = budget.newReservation();
        MemoryBudget.ExceededException refusal = reservation.call(() -> {
            MemoryBudget.charge(4 * MB);
            return catchThrowableOfType(MemoryBudget.ExceededException.class, () -> MemoryBudget.charge(4 * MB));
        });
        assertThat(refusal).isNotNull();
        assertThat(refusalOf(4 * MB)).isNotNull();

        MemoryBudget.charge(100 * MB);
        reservation.release();
        reservation.add(MB);
        assertThat(refusalOf(7 * MB)).isNull();
    }
}
