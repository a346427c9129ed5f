package io.parley.broker.simulation;

import static io.parley.broker.simulation.Timeline.MICROSECOND;
import static io.parley.broker.simulation.Timeline.MILLISECOND;
import static io.parley.broker.simulation.Timeline.SECOND;

import io.parley.internal.broker.engine.Engine;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.routing.RouteSettings;
import java.util.List;
import java.util.function.Consumer;

/** One life of the engine. It is driven as {@code BrokerThread} and {@code SyncBatcher} drive it, pass by pass. */
final class BrokerProcess {
    private static final long LONGEST_SLEEP = 60 * SECOND;

    final Engine engine;

    private final World world;
    private final Disk disk;
    private final long slowestSync;
    private final Runnable onCrash;
    private long durable;
    private boolean syncing;
    private long nextPass = Long.MAX_VALUE;
    private boolean dead;

    BrokerProcess(World world, Disk disk, Runnable onCrash) {
        this.world = world;
        this.disk = disk;
        this.onCrash = onCrash;
        this.slowestSync = world.dice.any(List.of(MILLISECOND, 20 * MILLISECOND, 100 * MILLISECOND));
        long budget = world.dice.percent(15) ? world.dice.between(15_000, 60_000) : Long.MAX_VALUE;
        this.engine = new Engine(
                disk.journal(),
                world.timeline,
                world.dice.split(),
                Layout::policyOf,
                true,
                RouteSettings.NONE,
                new MemoryAccount(budget, 1 << 30),
                this::inBackground);
        wakeWithin(0);
    }

    /** A process that has died does nothing. */
    void drive(Consumer<Engine> step) {
        run(() -> {
            step.accept(engine);
            wakeWithin(0);
        });
    }

    private void inBackground(Runnable work, Runnable then) {
        work.run();
        world.within(MICROSECOND, 50 * MILLISECOND, () -> {
            world.countIf(!dead, Case.BODY_VALIDATED);
            drive(unused -> then.run());
        });
    }

    void die() {
        dead = true;
    }

    private void run(Runnable step) {
        try {
            if (!dead) {
                step.run();
            }
        } catch (Disk.Crash crash) {
            world.count(Case.CRASH_INSIDE_A_STEP);
            onCrash.run();
        }
    }

    /** A pass comes a little late, so that one may serve several requests. */
    private void wakeWithin(long delay) {
        long at = world.now() + Math.min(delay, LONGEST_SLEEP) + world.dice.spread(MICROSECOND, MILLISECOND);
        if (at < nextPass) {
            nextPass = at;
            world.timeline.after(at - world.now(), () -> {
                if (at == nextPass) {
                    run(this::pass);
                }
            });
        }
    }

    private void pass() {
        nextPass = Long.MAX_VALUE;
        engine.tick();
        engine.release(world.flaw == Flaw.EARLY_REPLIES ? engine.requiredPosition() : durable);
        if (!syncing) {
            long flushed = disk.flush();
            if (engine.requiredPosition() > durable) {
                syncing = true;
                world.within(50 * MICROSECOND, slowestSync, () -> drive(unused -> finishSync(flushed)));
            }
        }
        wakeWithin(engine.nanosUntilNextTimer());
    }

    private void finishSync(long position) {
        disk.finishSync(position);
        durable = position;
        syncing = false;
    }
}
