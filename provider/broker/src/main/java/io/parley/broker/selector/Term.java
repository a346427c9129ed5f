package io.parley.broker.selector;

import io.parley.protocol.message.Headers;

/** An expression with what the parser knows of it: its sort of value, and the offset at which it starts. */
record Term(Sort sort, int start, Expression expression) {
    enum Sort {
        BOOLEAN("a condition"),
        NUMBER("a number"),
        STRING("a string"),
        /** Each message gives a property a type of its own. */
        ANY("a property");

        final String description;

        Sort(String description) {
            this.description = description;
        }
    }

    static Term constant(Sort sort, int start, Object value) {
        return new Term(sort, start, headers -> value);
    }

    static Term named(String name, int start) {
        return switch (name) {
            case "JMSDeliveryMode" ->
                new Term(Sort.STRING, start, headers -> headers.persistent() ? "PERSISTENT" : "NON_PERSISTENT");
            case "JMSMessageID" -> new Term(Sort.STRING, start, Headers::messageId);
            case "JMSCorrelationID" -> new Term(Sort.STRING, start, Headers::correlationId);
            case "JMSType" -> new Term(Sort.STRING, start, Headers::type);
            case "JMSPriority" -> new Term(Sort.NUMBER, start, Headers::priority);
            case "JMSTimestamp" -> new Term(Sort.NUMBER, start, Headers::timestamp);
            case "JMSExpiration" -> new Term(Sort.NUMBER, start, Headers::expiration);
            case "JMSDeliveryTime" -> new Term(Sort.NUMBER, start, Headers::deliveryTime);
            default -> new Term(Sort.ANY, start, headers -> headers.properties().get(name));
        };
    }
}
