package io.parley.spring;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * Provides the connection factory, and with XA the transaction manager, on which Boot then builds its own listener
 * containers, templates and data source. Boot's classes are given by name, since they moved between Boot 3 and Boot 4.
 */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.jms.autoconfigure.JndiConnectionFactoryAutoConfiguration",
            "org.springframework.boot.autoconfigure.jms.JndiConnectionFactoryAutoConfiguration"
        },
        beforeName = {
            "org.springframework.boot.jms.autoconfigure.JmsAutoConfiguration",
            "org.springframework.boot.autoconfigure.jms.JmsAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.XADataSourceAutoConfiguration",
            "org.springframework.boot.autoconfigure.jdbc.XADataSourceAutoConfiguration",
            "org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration",
            "org.springframework.boot.autoconfigure.transaction.jta.JtaAutoConfiguration"
        })
@EnableConfigurationProperties(ParleyProperties.class)
@Import({XaConfiguration.class, LocalConfiguration.class})
public final class ParleyAutoConfiguration {
    ParleyAutoConfiguration() {}

    @Bean
    ConversationProcessors parleyConversationProcessors(
            ConfigurableListableBeanFactory beans, ParleyProperties properties) {
        return new ConversationProcessors(beans, properties.handlers());
    }
}
