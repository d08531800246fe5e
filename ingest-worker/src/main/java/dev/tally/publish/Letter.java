package dev.tally.publish;

import dev.tally.ingest.RejectedAt;
import dev.tally.kafka.DeadLetter;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.header.Headers;

/**
 * What a dead letter, or its replayed copy, says about itself.
 *
 * @param first where the site sent the record
 * @param last where it was last rejected, which is what identifies the letter
 * @param timestamp the original record's
 */
public record Letter(String reason, String detail, RejectedAt first, RejectedAt last, long timestamp) {
    /** Empty for a record that no worker wrote. */
    static Optional<Letter> of(Headers headers) {
        List<RejectedAt> places = DeadLetter.places(headers);
        if (places.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Letter(
                DeadLetter.text(headers, DeadLetter.REASON),
                DeadLetter.text(headers, DeadLetter.DETAIL),
                places.get(0),
                places.get(places.size() - 1),
                DeadLetter.originalTimestamp(headers)));
    }

    /** The site's topic. */
    public String topic() {
        return first.partition().topic();
    }
}
