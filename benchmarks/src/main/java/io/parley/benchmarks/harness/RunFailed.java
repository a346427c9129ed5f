package io.parley.benchmarks.harness;

/** A run gave no figure: it was wrong, or too slow, or the provider lacks the feature. The message says which. */
public final class RunFailed extends Exception {
    private static final long serialVersionUID = 1;

    RunFailed(String reason) {
        super(reason);
    }
}
