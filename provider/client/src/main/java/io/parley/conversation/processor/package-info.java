/** Runs the conversation loop for an application. Start from {@link io.parley.conversation.processor.Processor}. */
@NullMarked
package io.parley.conversation.processor;

import org.jspecify.annotations.NullMarked;
