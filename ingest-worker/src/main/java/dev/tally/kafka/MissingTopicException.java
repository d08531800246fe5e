package dev.tally.kafka;

import dev.tally.fault.UnavailableException;

/** A site's topic is never made by a worker, as a mistyped name would then look like a quiet site. */
public final class MissingTopicException extends UnavailableException {
    MissingTopicException(KafkaSettings settings, String topic) {
        super("The topic " + topic + " does not exist on Kafka at " + settings + " (see --topic)");
    }
}
