package io.parley.tck.dialogs;

import io.parley.catalog.Service;
import io.parley.conversation.Dialog.State;
import io.parley.conversation.SystemMessages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Dialogs as the manual describes them, for one transacted session. It knows nothing of locks or fetching ahead. */
final class Model {
    final List<Side> sides = new ArrayList<>();
    final List<Letter> letters = new ArrayList<>();
    final List<String> dead = new ArrayList<>();

    private final List<Runnable> steps = new ArrayList<>();
    private long now;

    static final class Side {
        final String handle;
        final Service service;
        Side far;
        String group;
        State state = State.STARTED;
        boolean made;
        boolean expired;
        int count;
        long timerAt;
        long expiryAt;

        // What the open transaction has done to it.
        boolean beginning;
        boolean ending;
        boolean timerChanged;
        String movingTo;

        Side(String handle, Service service, String group) {
            this.handle = handle;
            this.service = service;
            this.group = group;
        }

        boolean isOpen() {
            return made && state != State.ENDED;
        }

        boolean isUsable() {
            return (beginning || isOpen()) && !ending;
        }

        boolean awaitsMore() {
            return isOpen() && (state == State.STARTED || state == State.CONVERSING);
        }

        String groupNow() {
            return movingTo != null ? movingTo : group;
        }
    }

    static final class Letter {
        final Side to;
        final String name;
        final int number;
        boolean received;
        boolean failed;

        Letter(Side to, String name) {
            this.to = to;
            this.name = name;
            this.number = isTimer() ? 0 : ++to.count;
        }

        boolean isTimer() {
            return name.equals("timer");
        }

        String describe() {
            return name + " #" + number + " for " + to.handle + " in " + to.groupNow();
        }
    }

    void begin(Side initiator, Side target, long lifetime) {
        initiator.far = target;
        target.far = initiator;
        initiator.beginning = true;
        sides.addAll(List.of(initiator, target));
        steps.add(() -> {
            initiator.made = true;
            initiator.expiryAt = lifetime == 0 ? 0 : now + lifetime;
        });
    }

    void send(Side side, String text) {
        steps.add(() -> {
            for (Side each : List.of(side, side.far)) {
                each.made |= !side.expired;
                each.state = each.state == State.STARTED ? State.CONVERSING : each.state;
            }
            deliver(side.far, text);
        });
    }

    /** A code of 0 is a plain end. */
    void end(Side side, int code) {
        side.ending = true;
        steps.add(() -> {
            close(side);
            Side far = side.far;
            if (far.awaitsMore()) {
                far.state = code == 0 ? State.FAR_SIDE_ENDED : State.ERROR;
                if (code == 0 && !far.service.selfEnding()) {
                    deliver(far, "end");
                }
            }
            if (code != 0 && far.state != State.STARTED) {
                deliver(far, "error " + code);
            }
        });
    }

    void move(Side side, String group) {
        side.movingTo = group;
        steps.add(() -> side.group = group);
    }

    /** A delay of 0 cancels. */
    void setTimer(Side side, long delay) {
        side.timerChanged = true;
        steps.add(() -> {
            letters.removeIf(letter -> letter.to == side && letter.isTimer());
            side.timerAt = delay == 0 ? 0 : now + delay;
        });
    }

    /** What the transaction can receive from these sides, oldest first. */
    List<Letter> waiting(Predicate<Side> from) {
        return letters.stream()
                .filter(letter -> from.test(letter.to) && !letter.received && !letter.to.ending)
                .filter(letter -> !(letter.isTimer() && letter.to.timerChanged))
                .toList();
    }

    void commit() {
        letters.removeIf(letter -> letter.received);
        steps.forEach(Runnable::run);
        rollBack();
        for (Side side : sides) {
            if (side.service.selfEnding()
                    && side.isOpen()
                    && !side.awaitsMore()
                    && waiting(side::equals).isEmpty()) {
                close(side);
            }
        }
    }

    void rollBack() {
        steps.clear();
        for (Letter letter : letters) {
            letter.failed |= letter.received;
            letter.received = false;
        }
        for (Side side : sides) {
            side.beginning = side.ending = side.timerChanged = false;
            side.movingTo = null;
        }
    }

    void advance(long millis) {
        now += millis;
        Map<Long, Runnable> alarms = new TreeMap<>();
        for (Side side : sides) {
            if (side.timerAt != 0 && side.timerAt <= now) {
                alarms.put(side.timerAt, () -> letters.add(new Letter(side, "timer")));
                side.timerAt = 0;
            }
            if (side.expiryAt != 0 && side.expiryAt <= now) {
                alarms.put(side.expiryAt, () -> List.of(side, side.far).forEach(this::expire));
                side.expiryAt = 0;
            }
        }
        alarms.values().forEach(Runnable::run);
    }

    void close(Side side) {
        side.state = State.ENDED;
        side.timerAt = 0;
        letters.stream()
                .filter(letter -> letter.to == side && !letter.isTimer() && !letter.name.equals("end"))
                .forEach(letter -> dead.add(letter.name));
        letters.removeIf(letter -> letter.to == side);
    }

    private void expire(Side side) {
        if (side.awaitsMore()) {
            side.state = State.ERROR;
            deliver(side, "error " + SystemMessages.LIFETIME_EXCEEDED);
        }
        side.expired = true;
    }

    private void deliver(Side to, String name) {
        if (to.isOpen() && !to.expired) {
            letters.add(new Letter(to, name));
        } else {
            dead.add(name);
        }
    }
}
