package dev.tally.support;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The heap that concurrent requests may hold together. Each has a {@link Reservation}, and code that works for it calls
 * {@link #charge} as it allocates. Thread-safe.
 */
public final class MemoryBudget {
    /** Only reservations up to this size may use the budget's last eighth, so large ones cannot shut them out. */
    private static final long SMALL_RESERVATION_BYTES = 256 * 1024;

    private static final ThreadLocal<Reservation> CURRENT = new ThreadLocal<>();

    /** A reservation could not grow, and is as it was. */
    public static final class ExceededException extends RuntimeException {
        private final boolean fitsAlone;

        private ExceededException(boolean fitsAlone) {
            super("the memory budget is exceeded", null, false, false);
            this.fitsAlone = fitsAlone;
        }

        /** Whether there would have been room without the other reservations. */
        public boolean fitsAlone() {
            return fitsAlone;
        }
    }

    private final long limit;
    private final AtomicLong used = new AtomicLong();
    private final @Nullable MemoryBudget whole;

    public MemoryBudget(long limit) {
        this(limit, null);
    }

    private MemoryBudget(long limit, @Nullable MemoryBudget whole) {
        this.limit = limit;
        this.whole = whole;
    }

    /** A smaller budget whose reservations also count against this one. */
    public MemoryBudget part(long bytes) {
        return new MemoryBudget(bytes, this);
    }

    /** It starts empty. */
    public Reservation newReservation() {
        return new Reservation();
    }

    /** Grows the reservation that this thread works under, if any. Negative bytes shrink it. */
    public static void charge(long bytes) {
        Reservation reservation = CURRENT.get();
        if (reservation != null) {
            reservation.add(bytes);
        }
    }

    /** One request's part of the budget. */
    public final class Reservation {
        private final @Nullable Reservation inWhole = whole == null ? null : whole.newReservation();
        private long reservedBytes;
        private boolean released;

        private Reservation() {}

        public synchronized void add(long bytes) {
            resize(reservedBytes + bytes);
        }

        /** Only growth can throw {@link ExceededException}. */
        public synchronized void resize(long bytes) {
            if (released) {
                return;
            }
            long growth = bytes - reservedBytes;
            long ceiling = bytes <= SMALL_RESERVATION_BYTES ? limit : limit - limit / 8;
            long before;
            do {
                before = used.get();
                if (growth > 0 && before + growth > ceiling) {
                    throw new ExceededException(bytes <= ceiling);
                }
            } while (!used.compareAndSet(before, before + growth));
            if (inWhole != null) {
                try {
                    inWhole.resize(bytes);
                } catch (ExceededException e) {
                    used.addAndGet(-growth);
                    throw e;
                }
            }
            reservedBytes = bytes;
        }

        /** Runs the work on this thread, with its charges going to this reservation. */
        public <T> T call(Supplier<T> work) {
            CURRENT.set(this);
            try {
                return work.get();
            } finally {
                CURRENT.remove();
            }
        }

        /** Gives everything back. Later changes have no effect. */
        public synchronized void release() {
            resize(0);
            released = true;
        }
    }
}
