package io.parley.broker.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** The one source of chance in a run. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    long between(long least, long most) {
        return random.nextLong(least, most + 1);
    }

    /** Each order of magnitude is as likely as the next, as suits a delay. */
    long spread(long least, long most) {
        return (long) (least * StrictMath.pow((double) most / least, random.nextDouble()));
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** One of the last few, so that actors keep meeting. */
    <T> T recent(List<T> choices) {
        return any(choices.subList(Math.max(0, choices.size() - 12), choices.size()));
    }

    SplittableRandom split() {
        return random.split();
    }
}
