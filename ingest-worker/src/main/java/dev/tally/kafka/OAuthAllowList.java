package dev.tally.kafka;

import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.SaslConfigs;

/**
 * Kafka's OAuth login opens only the URLs and files that two system properties list. That guards programs which take
 * client settings from strangers. Tally's come from whoever starts it, so those that they name are allowed.
 */
final class OAuthAllowList {
    private static final String URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
    private static final String FILES = "org.apache.kafka.sasl.oauthbearer.allowed.files";

    private OAuthAllowList() {}

    static void extend(Map<String, String> settings) {
        settings.forEach((key, value) -> {
            switch (key) {
                case SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL -> add(URLS, value);
                case SaslConfigs.SASL_OAUTHBEARER_ASSERTION_FILE,
                        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_PRIVATE_KEY_FILE,
                        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_TEMPLATE_FILE ->
                    add(FILES, new File(value).getAbsolutePath());
                default -> {}
            }
        });
    }

    private static synchronized void add(String property, String value) {
        String allowed = System.getProperty(property, "");
        if (!List.of(allowed.split(",", -1)).contains(value)) {
            System.setProperty(property, allowed.isEmpty() ? value : allowed + "," + value);
        }
    }
}
