package example;

import dev.tally.schemas.Event;
import dev.tally.schemas.EventSerializer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Publishes one visit: a page of search results, a view of one listing, and a call. */
public final class Shop {
    public static void main(String[] args) throws Exception {
        String brokers = System.getenv().getOrDefault("TALLY_KAFKA", "localhost:9092");
        String topic = System.getenv().getOrDefault("TALLY_TOPIC", "events");
        List<Event> visit = List.of(
                Event.of(List.of("123", "456", "789"), "impression"),
                Event.of("123", "view").withVisitor("v42").withProp("device", "mobile"),
                // With an id, an event that is sent twice counts once.
                Event.of("123", "phone").withId(UUID.randomUUID().toString()));

        Map<String, Object> config = Map.of("bootstrap.servers", brokers);
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new EventSerializer())) {
            for (Event event : visit) {
                // A site would pass a callback rather than wait.
                producer.send(event.toRecord(topic)).get();
            }
        }
        System.out.println("Published " + visit.size() + " events to " + topic + ".");
    }
}
