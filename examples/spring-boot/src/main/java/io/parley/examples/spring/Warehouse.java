package io.parley.examples.spring;

import io.parley.conversation.processor.Turn;
import io.parley.spring.ConversationHandler;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Books deliveries, and keeps count of the stock. Each item is a group. */
@Component
class Warehouse {
    private final JdbcTemplate sql;
    private final JmsTemplate jms;

    Warehouse(JdbcTemplate sql, JmsTemplate jms) {
        this.sql = sql;
        this.jms = jms;
    }

    void send(String queue, String item, int quantity) {
        jms.convertAndSend(queue, Integer.toString(quantity), message -> {
            message.setStringProperty("JMSXGroupID", item);
            return message;
        });
    }

    /** The receive, the row and the send commit together. */
    @JmsListener(destination = "deliveries", concurrency = "2")
    @Transactional
    void book(int quantity, @Header("JMSXGroupID") String item) {
        sql.update("INSERT INTO deliveries VALUES (?, ?)", item, quantity);
        send("stock", item, quantity);
    }

    /** The stock is the state of the item's group. */
    @ConversationHandler(queue = "stock")
    void count(Turn<String> turn, String quantity) {
        int stock = Integer.parseInt(turn.state().orElse("0")) + Integer.parseInt(quantity);
        turn.setState(Integer.toString(stock));
        jms.convertAndSend("reports", turn.group().id() + ": " + stock + " in stock");
    }
}
