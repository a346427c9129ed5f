package io.parley.tck.dialogs;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a test with false and then with true, for {@link TwoServices#restartIf}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "restart: {0}")
@ValueSource(booleans = {false, true})
@interface AlsoAcrossARestart {}
