/** Conversation groups, their state, and dialogs. Start from {@link io.parley.conversation.Conversations}. */
@NullMarked
package io.parley.conversation;

import org.jspecify.annotations.NullMarked;
