package dev.tally.support;

import java.util.concurrent.ThreadFactory;

/** Makes named threads that never keep the process alive. */
public record DaemonThreadFactory(String name) implements ThreadFactory {
    @Override
    public Thread newThread(Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
