/** Results as Markdown and SVG. */
@NullMarked
package io.parley.benchmarks.report;

import org.jspecify.annotations.NullMarked;
