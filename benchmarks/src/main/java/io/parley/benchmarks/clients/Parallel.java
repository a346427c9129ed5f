package io.parley.benchmarks.clients;

import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs tasks on a thread each. */
public final class Parallel {
    /** The work of one thread. */
    public interface Task {
        void run(int index) throws Exception;
    }

    private Parallel() {}

    /** Returns when all the threads have finished, and throws as soon as one fails. */
    public static void run(int count, Task task) throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newCachedThreadPool();
        CompletionService<Integer> results = new ExecutorCompletionService<>(threads);
        try {
            for (int i = 0; i < count; i++) {
                int index = i;
                results.submit(() -> {
                    task.run(index);
                    return index;
                });
            }
            for (int i = 0; i < count; i++) {
                results.take().get();
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
