package io.parley.internal.broker.engine.memory;

import io.parley.catalog.Contract;
import io.parley.catalog.Declaration;
import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.record.NextPlace;
import io.parley.internal.broker.engine.record.RemoteTerms;
import io.parley.internal.broker.engine.record.RetainedMessage;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.broker.selector.Selector;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogOpening;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.TopicPattern;
import org.jspecify.annotations.Nullable;

/**
 * The heap that each thing takes, with compressed pointers, for the {@link MemoryAccount}. A figure includes what the
 * thing will turn into without a further request, since that cannot be refused.
 */
public final class HeapEstimates {
    /** With the start of a history. */
    public static final int QUEUE_BYTES = 2990;

    public static final int GROUP_BYTES = 264;

    /** What says where a group's state is, and how old. */
    public static final int STATE_BYTES = 88;

    /** A message in a history, with its slot. */
    private static final int RETAINED_BYTES = 54;

    /** A group's count of its messages by priority, once they differ. */
    public static final int PRIORITIES_BYTES = 56;

    public static final int BARE_MESSAGE_BYTES = 48;
    public static final int EXTRAS_BYTES = 56;

    /** A message's place in the schedule, or its part in a dialog. */
    public static final int TIME_OR_PART_BYTES = 48;

    /** The most that a new message takes, with its slot in the index and without its group. */
    static final int MESSAGE_BYTES = BARE_MESSAGE_BYTES + 6 + EXTRAS_BYTES + TIME_OR_PART_BYTES;

    /** A message that is out with a session, with its share of the record that settles it. */
    public static final int DELIVERY_BYTES = 96;

    /** The properties that the dead letters of one queue and cause share, without their text. */
    public static final int PROPERTIES_BYTES = 400;

    /** One step of a transaction that has been decided and not applied, without its names. */
    static final int EFFECT_BYTES = 200;

    public static final int DIALOG_BYTES = 400;

    /** A group that is named after a side of a dialog. */
    static final int SIDE_GROUP_BYTES = GROUP_BYTES + 32;

    /** An alarm, and the message and group that it becomes. */
    public static final int ALARM_BYTES = 88 + MESSAGE_BYTES + SIDE_GROUP_BYTES;

    public static final int BRANCH_BYTES = 2048;
    public static final int CONNECTION_BYTES = 8192;
    public static final int SESSION_BYTES = 1024;
    public static final int CONSUMER_BYTES = 448;
    private static final int SUBSCRIPTION_BYTES = 640;

    /** One word of a subscription's pattern, without its text. */
    private static final int PATTERN_WORD_BYTES = 320;

    public static final int DEDUPLICATION_ID_BYTES = 136;

    /** The name of a group's timer and its entry in the queue's map, without the text. */
    private static final int GROUP_TIMER_BYTES = 160;

    /** What keeps a group with its consumer, without the group's id. */
    public static final int STICKY_GROUP_BYTES = 256;

    /** An entry in a map and its key, without the key's text. */
    public static final int NAME_BYTES = 192;

    /** What is remembered of a session's last request. */
    public static final int OUTCOME_BYTES = 400;

    public static final int MATCH_BYTES = 32;

    /** The entry by which a message finds its matches. */
    public static final int MATCHED_BYTES = 48;

    /** The waiting list that a group's matches of one selector wait in. */
    public static final int SELECTED_LIST_BYTES = 232;

    /** A message as a checkpoint keeps it until its turn. */
    public static final int SAVED_COPY_BYTES = 320;

    /** A message's cause of failure without its texts, and its group's place among those with the same cause. */
    public static final int CAUSE_BYTES = 224;

    /** What lists the groups of one queue that have the same cause. */
    public static final int CAUSE_LIST_BYTES = 192;

    /** What says where a message in a transmission queue is to go, without its texts. */
    public static final int ENVELOPE_BYTES = 200;

    /** What is known of another broker, without its transmission queue and its texts. */
    private static final int REMOTE_BYTES = 1024;

    /** The far service of a dialog between two brokers, and the dialog's place among that broker's. */
    private static final int FAR_SIDE_BYTES = 320;

    private static final int IDENTITY_BYTES = 40;

    private HeapEstimates() {}

    /** A string takes one byte for each character, or two if any is outside Latin-1. */
    public static long of(@Nullable String text) {
        int length = text == null ? 0 : text.length();
        for (int index = 0; text != null && index < length; index++) {
            if (text.charAt(index) > 0xFF) {
                return 2L * length;
            }
        }
        return length;
    }

    public static long ofQueue(Address address) {
        return QUEUE_BYTES + (address.kind() == Address.Kind.QUEUE ? 1 : 2) * of(address.name());
    }

    public static long ofGroup(@Nullable String id) {
        return id == null ? 0 : GROUP_BYTES + of(id);
    }

    /** With the view that it has of a queue. */
    public static long of(@Nullable Selector selector) {
        return selector == null ? 0 : 512 + selector.heapBytes();
    }

    /** Without its queue. */
    public static long of(Change.Subscribed terms, @Nullable Selector selector) {
        String topic = terms.topic().name();
        long pattern = TopicPattern.isPattern(terms.topic())
                ? of(topic)
                        + (long) PATTERN_WORD_BYTES
                                * TopicPattern.wordsOf(topic).size()
                : 0;
        return SUBSCRIPTION_BYTES + of(topic) + pattern + of(terms.ignoredPublisher()) + of(selector);
    }

    public static long of(@Nullable NextPlace place) {
        if (place instanceof GroupTimer timer) {
            return GROUP_TIMER_BYTES + of(timer.group()) + of(timer.type());
        } else if (place instanceof Envelope.ToQueue send) {
            return ENVELOPE_BYTES + of(send.origin().name()) + of(send.group()) + of(send.deduplicationId());
        } else if (place instanceof Envelope.ToSide step) {
            DialogOpening opening = step.opening();
            return ENVELOPE_BYTES + of(step.error()) + (opening == null ? 0 : NAME_BYTES + opening.size());
        }
        return 0;
    }

    public static long of(RemoteTerms terms) {
        return REMOTE_BYTES + of(terms.name()) + of(terms.user());
    }

    /** A route, or another broker's, with the pattern that is compiled from it. */
    public static long ofRoute(String pattern, int brokers) {
        return 3L * NAME_BYTES + 6L * pattern.length() + (long) NAME_BYTES * brokers;
    }

    /** The brokers over which a queue's groups are spread. */
    public static long ofHomes(RouteChange.@Nullable HomesSet homes) {
        return homes == null
                ? 0
                : NAME_BYTES
                        + of(homes.queue().name())
                        + (long) IDENTITY_BYTES * (1 + homes.brokers().size());
    }

    /** What a dialog takes more if one side is on that other broker. */
    public static long ofFarSide(@Nullable String remote, Service initiator, Service target) {
        return remote == null ? 0 : FAR_SIDE_BYTES + of(remote) + of(initiator.name()) + of(target.name());
    }

    public static long of(RetainedMessage message) {
        return RETAINED_BYTES
                + (message.dialog() == null ? 0 : 24 + of(message.dialog().error()));
    }

    public static long of(Change.@Nullable StoppedBy stop) {
        return stop == null ? 0 : NAME_BYTES + of(stop.queue().name()) + of(stop.group());
    }

    public static long of(@Nullable DialogError error) {
        return error == null ? 0 : 72 + of(error.description());
    }

    public static long of(@Nullable Declaration declaration) {
        int names = declaration instanceof Service service
                ? service.contracts().size()
                : declaration instanceof Contract contract ? contract.types().size() : 0;
        return declaration == null ? 0 : 2 * NAME_BYTES + 64L * names + 2L * Declarations.sizeOf(declaration);
    }

    /** A message for that queue and group, from when it is decided. Its group is taken to be new. */
    public static long ofCopy(String queue, @Nullable String group) {
        return EFFECT_BYTES + of(queue) + MESSAGE_BYTES + ofGroup(group) + of(group);
    }

    /** A group's timer, likewise. Its group is counted when it fires, which waits for room. */
    public static long ofTimer(Address queue, GroupTimer timer) {
        return ofCopy(queue.name(), null) + of(timer);
    }

    /** A de-duplication id, likewise. */
    public static long ofDeduplicationId() {
        return EFFECT_BYTES + DEDUPLICATION_ID_BYTES;
    }

    /** A state value or a lock, likewise. */
    public static long ofWrite(GroupKey group) {
        return EFFECT_BYTES + STATE_BYTES + of(group.queue().name()) + ofGroup(group.id()) + of(group.id());
    }

    /** A step in a dialog, likewise. None makes more than a dialog, two messages and the groups for them. */
    public static long ofStep(boolean begins, boolean setsAlarm, long textBytes) {
        return EFFECT_BYTES
                + 2 * textBytes
                + (begins ? DIALOG_BYTES + 2 * NAME_BYTES : MESSAGE_BYTES + 2 * SIDE_GROUP_BYTES)
                + (setsAlarm ? 2 * ALARM_BYTES : 0);
    }

    /** Prepared changes, and all that their commit will make. */
    public static long of(TransactionChanges changes) {
        return changes.effects().stream().mapToLong(HeapEstimates::of).sum()
                + changes.states().stream()
                        .mapToLong(state -> ofWrite(state.group()))
                        .sum();
    }

    private static long of(Effect effect) {
        if (effect instanceof NewMessage message) {
            return ofCopy(message.queue().name(), message.group());
        } else if (effect instanceof Effect.Begun begun) {
            long names = of(begun.service()) + of(begun.farService()) + of(begun.contract());
            return ofStep(true, begun.expiryMillis() != 0, names + begun.group().size());
        } else if (effect instanceof Effect.Routed routed) {
            return ofCopy(routed.remote(), routed.envelope().group()) + of(routed.envelope());
        } else if (effect instanceof Effect.Deduplicated) {
            return ofDeduplicationId();
        } else if (effect instanceof Effect.GroupTimerSet set) {
            return ofTimer(set.queue(), set.timer());
        } else if (effect instanceof Effect.TargetGroupChosen chosen) {
            return ofStep(false, false, of(chosen.group()));
        } else if (effect instanceof Effect.Moved moved) {
            return ofStep(false, false, of(moved.group()));
        }
        return ofStep(
                false, effect instanceof Effect.TimerSet, effect instanceof Effect.Ended end ? of(end.error()) : 0);
    }
}
