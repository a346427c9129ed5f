package io.parley.examples.ledger;

import static io.parley.protocol.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a UTF-8 CSV file with the columns "account" and "amount". One bad row refuses the whole file. */
final class EventFile {
    private static final CSVFormat FORMAT = CSVFormat.DEFAULT
            .builder()
            .setIgnoreSurroundingSpaces(true)
            .setTrim(true)
            .get();
    private static final Pattern ACCOUNT = Pattern.compile("[^\\p{C}\\p{Zl}\\p{Zp}]{1,60}");
    private static final Pattern AMOUNT = Pattern.compile("[+-]?\\d{1,30}(\\.\\d{1,2})?");

    private EventFile() {}

    static List<Event> read(Path file) throws IOException {
        try (InputStream bytes = BOMInputStream.builder()
                        .setInputStream(new FileInputStream(file.toFile()))
                        .get();
                CSVParser rows = FORMAT.parse(new InputStreamReader(bytes, UTF_8.newDecoder()))) {
            try {
                return events(rows);
            } catch (IllegalArgumentException e) {
                throw new IOException(file + ", line " + rows.getCurrentLineNumber() + ": " + e.getMessage(), e);
            } catch (UncheckedIOException e) {
                throw e.getCause() instanceof CharacterCodingException
                        ? new IOException(file + " is not UTF-8: save it as \"CSV UTF-8\"", e)
                        : new IOException(file + " is not valid CSV: " + e.getMessage(), e);
            }
        }
    }

    private static List<Event> events(CSVParser rows) {
        List<String> header = List.of();
        List<Event> events = new ArrayList<>();
        Map<String, String> spellings = new HashMap<>();
        for (CSVRecord row : rows) {
            if (row.stream().allMatch(String::isEmpty)) {
                continue;
            }
            if (header.isEmpty()) {
                header = header(row);
            } else {
                Event event = event(row, header);
                requireOneSpelling(event.account(), spellings);
                events.add(event);
            }
        }
        require(!events.isEmpty(), "the file has no events");
        return events;
    }

    private static List<String> header(CSVRecord row) {
        List<String> names =
                row.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
        for (String column : List.of("account", "amount")) {
            require(
                    names.stream().filter(column::equals).count() == 1,
                    "the comma-separated header needs one column '%s', but is %s",
                    column,
                    quote(String.join(",", row)));
        }
        return names;
    }

    private static Event event(CSVRecord row, List<String> header) {
        require(row.size() == header.size(), "the row has %d fields, but the header has %d", row.size(), header.size());
        String account = row.get(header.indexOf("account"));
        String amount = row.get(header.indexOf("amount"));
        require(
                ACCOUNT.matcher(account).matches(),
                "the account %s is not 1 to 60 printable characters",
                quote(account));
        require(
                AMOUNT.matcher(amount).matches(),
                "the amount %s is not a number like -1234.50, with at most two decimals",
                quote(amount));
        return new Event(account, new BigDecimal(amount).setScale(2));
    }

    /** "Cash" and "cash" may be one account or two, and a guess could split a balance. */
    private static void requireOneSpelling(String account, Map<String, String> spellings) {
        String plain = Normalizer.normalize(account, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
        String first = spellings.computeIfAbsent(plain, unused -> account);
        require(first.equals(account), "the account %s was spelled %s before", quote(account), quote(first));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void require(boolean condition, String problem, Object... details) {
        if (!condition) {
            throw new IllegalArgumentException(problem.formatted(details));
        }
    }
}
