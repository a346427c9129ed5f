package io.parley.tck.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.TreeMap;

/** An HTTP client of one console. It keeps the last cookie that it was given a value for, whatever its lifetime. */
final class Visitor {
    private static final HttpClient PLAIN = HttpClient.newHttpClient();

    private final HttpClient client;
    private final URI console;
    private String cookie = "none=none";

    Visitor(String url) {
        this(url, PLAIN);
    }

    Visitor(String url, HttpClient client) {
        this.console = URI.create(url);
        this.client = client;
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(console.resolve(path)));
    }

    /** Takes headers as names and values in turn. */
    HttpResponse<String> call(String method, String arguments, String... headers)
            throws IOException, InterruptedException {
        Map<String, String> all = new TreeMap<>(Map.of("Content-Type", "application/json", "Cookie", cookie));
        for (int index = 0; index < headers.length; index += 2) {
            all.put(headers[index], headers[index + 1]);
        }
        HttpRequest.Builder request = HttpRequest.newBuilder(console.resolve("/api/" + method))
                .POST(HttpRequest.BodyPublishers.ofString(arguments));
        all.forEach(request::header);
        return send(request);
    }

    HttpResponse<String> logIn(String user, String password) throws IOException, InterruptedException {
        return call("login", "{\"user\":\"%s\",\"password\":\"%s\"}".formatted(user, password));
    }

    HttpResponse<String> logIn(String token) throws IOException, InterruptedException {
        return call("login", "{\"token\":\"%s\"}".formatted(token));
    }

    Socket connect() throws IOException {
        Socket socket = new Socket(console.getHost(), console.getPort());
        socket.setSoTimeout(20_000);
        return socket;
    }

    /** Sends a request line and headers that the JDK's client would not, and returns all that comes back. */
    String raw(String... lines) throws IOException {
        try (Socket socket = connect()) {
            return raw(socket, lines);
        }
    }

    static String raw(Socket socket, String... lines) throws IOException {
        socket.getOutputStream()
                .write((String.join("\r\n", lines) + "\r\nConnection: close\r\n\r\n").getBytes(ISO_8859_1));
        return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response =
                client.send(request.version(HttpClient.Version.HTTP_1_1).build(), HttpResponse.BodyHandlers.ofString());
        response.headers()
                .firstValue("Set-Cookie")
                .map(header -> header.substring(0, header.indexOf(';')))
                .filter(pair -> !pair.endsWith("="))
                .ifPresent(pair -> cookie = pair);
        return response;
    }
}
