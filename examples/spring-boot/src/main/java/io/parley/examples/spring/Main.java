package io.parley.examples.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Delivers kettles to the {@link Warehouse} twice, and prints its reports. */
@SpringBootApplication
public class Main {
    /** Takes Boot's usual arguments, such as {@code --parley.url=URL}. */
    public static void main(String[] arguments) {
        try (ConfigurableApplicationContext application = SpringApplication.run(Main.class, arguments)) {
            JmsTemplate jms = application.getBean(JmsTemplate.class);
            TransactionTemplate transactions = application.getBean(TransactionTemplate.class);
            for (int quantity : new int[] {5, 3}) {
                application.getBean(Warehouse.class).send("deliveries", "kettles", quantity);
                transactions.executeWithoutResult(status -> System.out.println(jms.receiveAndConvert("reports")));
            }
        }
    }
}
