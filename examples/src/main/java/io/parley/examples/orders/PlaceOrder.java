package io.parley.examples.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import io.parley.examples.Example;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.time.Duration;

/** Places an order and exits. The dialog, and the state that says what it is about, stay in the broker. */
public final class PlaceOrder {
    static final String SHOP = "Shop";
    static final String WAREHOUSE = "Warehouse";

    private PlaceOrder() {}

    /** Takes the broker's URL and the item. */
    public static void main(String[] arguments) throws Exception {
        Example.launch(arguments, "URL ITEM", factory -> place(factory, arguments[1]));
    }

    private static void place(ConnectionFactory factory, String item) {
        try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            Conversations conversations = Conversations.of(jms);
            conversations.declareService(SHOP);
            conversations.declareService(WAREHOUSE);

            Dialog order = conversations
                    .dialog(SHOP, WAREHOUSE)
                    .lifetime(Duration.ofDays(1))
                    .begin();
            jms.createProducer().setJMSType("Order").send(order, item);
            order.group().setState(item.getBytes(UTF_8));
            jms.commit();
        }
        System.out.println("The order is placed");
    }
}
