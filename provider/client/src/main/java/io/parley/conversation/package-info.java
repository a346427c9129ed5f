/** Conversation groups and their state. Start from {@link io.parley.conversation.Conversations}. */
@NullMarked
package io.parley.conversation;

import org.jspecify.annotations.NullMarked;
