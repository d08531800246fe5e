package dev.tally.benchmarks.drain;

/** One drain whose counts were right. A contender with an event limit may have read fewer than the scenario's. */
record DrainResult(Scenario scenario, Contender contender, long events, Usage usage) {
    record Usage(
            double seconds,
            double workerCpuSeconds,
            double redisCpuSeconds,
            double residentMb,
            double heapMb,
            double redisMb) {}

    double millionsASecond() {
        return events / usage.seconds / 1e6;
    }

    double workerMicros() {
        return usage.workerCpuSeconds * 1e6 / events;
    }

    double redisMicros() {
        return usage.redisCpuSeconds * 1e6 / events;
    }

    double residentMb() {
        return usage.residentMb;
    }

    double redisMb() {
        return usage.redisMb;
    }

    double heapMb() {
        return usage.heapMb;
    }
}
