package dev.tally.cli.output;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.config.LogFormat;
import dev.tally.config.LogLevel;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.slf4j.LoggerFactory;

/** Sends logs to standard error. Logback finds it as a service, which spares each command the parsing of XML. */
public final class Logging extends ContextAwareBase implements Configurator {
    private static volatile LogFormat format = LogFormat.TEXT;

    public static void setFormat(LogFormat chosen) {
        format = chosen;
    }

    @Override
    public ExecutionStatus configure(LoggerContext logs) {
        if (System.getProperty("logback.configurationFile") != null) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(logs);
        encoder.setLayout(new Line());
        encoder.setCharset(StandardCharsets.UTF_8);
        encoder.start();
        ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
        console.setContext(logs);
        console.setTarget("System.err");
        console.setEncoder(encoder);
        console.start();
        logs.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(console);
        setLevel(logs, LogLevel.INFO);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    public static void setLevel(LogLevel level) {
        if (System.getProperty("logback.configurationFile") == null
                && LoggerFactory.getILoggerFactory() instanceof LoggerContext logs) {
            setLevel(logs, level);
        }
    }

    private static void setLevel(LoggerContext logs, LogLevel level) {
        boolean debug = level == LogLevel.DEBUG;
        logs.getLogger("dev.tally").setLevel(Level.toLevel(level.name()));
        logs.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(debug ? Level.INFO : Level.ERROR);
        // It logs a failed request with its URL, which may hold a token. HttpService logs the failure without.
        logs.getLogger("org.eclipse.jetty.server.Response").setLevel(Level.OFF);
        // The clients log every retry of an outage that Tally reports once.
        logs.getLogger("org.apache.kafka").setLevel(debug ? Level.INFO : Level.OFF);
        logs.getLogger("redis.clients").setLevel(debug ? Level.INFO : Level.OFF);
    }

    private static final class Line extends LayoutBase<ILoggingEvent> {
        private static final DateTimeFormatter TIME =
                DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);

        @Override
        public String doLayout(ILoggingEvent event) {
            IThrowableProxy thrown = event.getThrowableProxy();
            if (format == LogFormat.JSON) {
                ObjectNode line = JsonNodeFactory.instance
                        .objectNode()
                        .put("time", TIME.format(event.getInstant()))
                        .put("level", event.getLevel().toString())
                        .put("logger", event.getLoggerName())
                        .put("message", event.getFormattedMessage());
                return (thrown == null ? line : line.put("stack", ThrowableProxyUtil.asString(thrown))) + "\n";
            }
            return TIME.format(event.getInstant()) + " " + event.getLevel() + " "
                    + SafeText.forTerminal(String.valueOf(event.getFormattedMessage())) + "\n"
                    + (thrown == null ? "" : ThrowableProxyUtil.asString(thrown));
        }
    }
}
