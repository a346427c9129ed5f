package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;
import io.parley.protocol.Text;

/** Names a conversation group: the same id in two queues is two groups. */
public record GroupKey(Address queue, String id) {
    /** A processor keeps a group's joins as the state of a second group, whose id is this and the first's id. */
    public static final String JOINS_PREFIX = "parley:joins:";

    /** The id of the group whose timers and dialogs need this group's state. It is usually its own. */
    public String ownerId() {
        return ownerOf(id);
    }

    public static String ownerOf(String id) {
        return id.startsWith(JOINS_PREFIX) ? id.substring(JOINS_PREFIX.length()) : id;
    }

    public static GroupKey read(ByteBuf in) {
        return new GroupKey(Address.read(in), Wire.readString(in));
    }

    public static void write(ByteBuf out, GroupKey key) {
        key.queue.write(out);
        Wire.writeString(out, key.id);
    }

    /** At most what it takes to write. */
    public long size() {
        return 1 + Wire.mostBytes(queue.name()) + Wire.mostBytes(id);
    }

    @Override
    public String toString() {
        return "group " + Text.quote(id) + " of queue " + queue;
    }
}
