package io.parley.examples.orders;

import io.parley.conversation.SystemMessages;
import io.parley.conversation.processor.Codec;
import io.parley.conversation.processor.Processor;
import io.parley.conversation.processor.Turn;
import io.parley.examples.Example;
import io.parley.protocol.Text;
import jakarta.jms.ConnectionFactory;
import java.util.Set;

/** Runs the warehouse, and the shop's service that hears how each order went, until Enter is pressed. */
public final class HandleOrders {
    private static final Set<String> STOCK = Set.of("kettle", "teapot", "toaster");
    private static final int NOT_STOCKED = 1;

    private HandleOrders() {}

    /** Takes the broker's URL. */
    @SuppressWarnings("try") // A processor works for as long as it is open, with no further call.
    public static void main(String[] arguments) throws Exception {
        Example.launch(arguments, "URL", factory -> {
            System.out.println("Handling orders. Press Enter to stop.");
            try (Processor warehouse = warehouse(factory);
                    Processor shop = shop(factory)) {
                int unused = System.in.read();
            }
        });
    }

    private static Processor warehouse(ConnectionFactory factory) {
        return Processor.of(factory, PlaceOrder.WAREHOUSE)
                .on("Order", (turn, order) -> {
                    if (STOCK.contains(order.getBody(String.class))) {
                        turn.send(turn.dialog(), "Confirmation", "it ships tomorrow");
                        turn.dialog().end();
                    } else {
                        turn.dialog().endWithError(NOT_STOCKED, "it is not in stock");
                    }
                })
                .start();
    }

    private static Processor shop(ConnectionFactory factory) {
        return Processor.of(factory, PlaceOrder.SHOP, Codec.TEXT)
                .on("Confirmation", (turn, reply) -> finish(turn, "is confirmed: " + reply.getBody(String.class)))
                .on(
                        SystemMessages.ERROR,
                        (turn, error) -> finish(turn, "failed: " + SystemMessages.errorDescription(error)))
                .start();
    }

    private static void finish(Turn<String> turn, String outcome) {
        System.out.println("The order for " + Text.quote(turn.state().orElseThrow()) + " " + outcome);
        turn.dialog().end();
        turn.deleteState();
    }
}
