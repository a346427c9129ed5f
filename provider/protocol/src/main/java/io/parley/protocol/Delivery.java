package io.parley.protocol;

import static java.util.Objects.requireNonNull;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;

import io.parley.protocol.message.Values;

/**
 * A message on its way to a client.
 *
 * @param consumer the consumer that it is for, or {@link #NO_CONSUMER} when it was asked for by group
 * @param count 1 for the first delivery
 * @param properties what the broker adds to the sender's properties
 */
public record Delivery(int consumer, int count, Map<String, Object> properties, byte[] content) {
    public static final int NO_CONSUMER = 0;

    static Delivery read(ByteBuf in) {
        return new Delivery(Wire.readCount(in), Wire.readCount(in), readProperties(in), Wire.readBytes(in));
    }

    static void write(ByteBuf out, Delivery delivery) {
        Wire.writeNumber(out, delivery.consumer);
        Wire.writeNumber(out, delivery.count);
        Wire.writeNumber(out, delivery.properties.size());
        delivery.properties.forEach((name, value) -> {
            Wire.writeString(out, name);
            Values.write(out, value);
        });
        Wire.writeBytes(out, delivery.content);
    }

    private static Map<String, Object> readProperties(ByteBuf in) {
        int size = Wire.readLength(in);
        if (size == 0) {
            return Map.of();
        }
        Map<String, Object> properties = new HashMap<>();
        for (int index = 0; index < size; index++) {
            properties.put(Wire.readString(in), requireNonNull(Values.read(in)));
        }
        return properties;
    }
}
