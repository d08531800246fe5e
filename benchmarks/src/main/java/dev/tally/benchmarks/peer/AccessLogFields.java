package dev.tally.benchmarks.peer;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.tally.benchmarks.workload.AccessLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Binds only the fields in use, reuses compiled patterns, and remembers which agents are robots. */
final class AccessLogFields {
    private static final int MAX_AGENTS = 10_000;
    private static final Fields DROPPED = new Fields("", "", 0, 0, null, true);

    static final class Line {
        public String time = "";
        public String url = "";
        public int status;
        public String agent = "";
    }

    private final ObjectReader reader = new ObjectMapper()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .readerFor(Line.class);
    private final Matcher robot = Pattern.compile(AccessLog.ROBOT).matcher("");
    private final Matcher listing = Pattern.compile(AccessLog.LISTING).matcher("");
    private final Map<String, Boolean> robots = new HashMap<>();

    Fields read(ByteBuffer value) throws IOException {
        Line line = reader.readValue(value.array(), value.arrayOffset() + value.position(), value.remaining());
        if (line.status >= 400
                || isRobot(line.agent)
                || !listing.reset(line.url).find()) {
            return DROPPED;
        }
        return new Fields(listing.group(1), "view", Instant.parse(line.time).toEpochMilli(), 1, null, false);
    }

    private boolean isRobot(String agent) {
        if (robots.size() > MAX_AGENTS) {
            robots.clear();
        }
        return robots.computeIfAbsent(agent, unseen -> robot.reset(unseen).find());
    }
}
