package io.parley.broker.journal.chronicle;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;

/** Ends mappings at once. Left to the garbage collector, a mapping keeps a deleted file's space for a long time. */
final class Mappings {
    private static final Object UNSAFE;
    private static final Method INVOKE_CLEANER;

    static {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = instance.get(null);
            INVOKE_CLEANER = type.getMethod("invokeCleaner", ByteBuffer.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JVM lacks the module jdk.unsupported", e);
        }
    }

    private Mappings() {}

    /** Any later use of the buffer, or of a slice of it, would crash the JVM. */
    static void unmap(ByteBuffer mapping) {
        try {
            if (mapping.isDirect()) {
                INVOKE_CLEANER.invoke(UNSAFE, mapping);
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JVM cannot unmap a file", e);
        }
    }
}
