package io.parley.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method a handler of a {@link io.parley.conversation.processor.Processor}. All the methods that name
 * one queue share a processor, and the state of its groups. That is in the broker or, with XA, in the database.
 *
 * <pre>
 * &#64;ConversationHandler(queue = "carts", type = "Add")
 * void add(Turn&lt;String&gt; turn, String item) {
 *     turn.setState(turn.state().orElse("") + item);
 * }
 * </pre>
 *
 * <p>The method returns nothing. It may take a {@link io.parley.conversation.processor.Turn}, a {@link
 * jakarta.jms.Message}, and the body as the application's {@code MessageConverter} gives it. State of a type other than
 * {@code String} or {@code byte[]} needs a {@link io.parley.conversation.processor.Codec} bean of that type.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface ConversationHandler {
    /** The queue's name, which may have <code>${...}</code> placeholders. */
    String queue();

    /** The {@code JMSType}s to handle. With none, it handles all that have no handler, but for EndDialog and Error. */
    String[] type() default {};
}
