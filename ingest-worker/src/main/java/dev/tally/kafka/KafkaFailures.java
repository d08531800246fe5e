package dev.tally.kafka;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.support.Certificates;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.security.auth.login.LoginException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.GroupMaxSizeReachedException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnreleasedInstanceIdException;
import org.apache.kafka.common.errors.UnsupportedAssignorException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Sorts what the Kafka clients throw into failures to retry and wrong settings. */
public final class KafkaFailures {
    private static final String PLUGIN_ADVICE = " (a jar that adds a class belongs in the plugins folder)";

    /** A failed login keeps only the text of its cause. The client calls a status "unexpected" if it may pass. */
    private static final Pattern TOKEN_ENDPOINT_DOWN = Pattern.compile("java\\.net\\.|unexpected response code");

    private KafkaFailures() {}

    /** Makes a client. An unresolved name or a token endpoint that is down is waited for; all else is a setting's fault. */
    public static <T> T construct(KafkaSettings settings, Supplier<T> constructor) {
        try {
            return constructor.get();
        } catch (KafkaException e) {
            Throwable root = e;
            while (root.getCause() != null && !(root instanceof ConfigException)) {
                root = root.getCause();
            }
            String message = String.valueOf(root.getMessage());
            if (message.contains("No resolvable bootstrap urls")) {
                throw new UnavailableException("Cannot reach Kafka at " + settings + ": the name does not resolve", e);
            }
            if (root instanceof LoginException) {
                throw explainLogin(settings, message, e);
            }
            // A parser's complaint about the JAAS text may quote the password in it.
            boolean mayQuote = root instanceof IllegalArgumentException
                    && settings.overrides().containsKey("sasl.jaas.config");
            throw new SettingException("A Kafka setting is wrong (see --kafka and -X): "
                    + (mayQuote ? "check sasl.jaas.config" : message)
                    + (root instanceof ClassNotFoundException || message.contains("could not be found")
                            ? PLUGIN_ADVICE
                            : ""));
        }
    }

    private static TallyException explainLogin(KafkaSettings settings, String message, KafkaException failure) {
        if (message.contains("No LoginModule found")) {
            return new SettingException("A Kafka setting is wrong: " + message + PLUGIN_ADVICE);
        }
        String line = "Cannot log in to Kafka at " + settings + ": " + message;
        return TOKEN_ENDPOINT_DOWN.matcher(message).find()
                ? new UnavailableException(line, failure)
                : new SettingException(line + "; check the -X sasl.* settings", failure);
    }

    public static <T> T await(KafkaSettings settings, Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw explain(settings, e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("Interrupted while waiting for Kafka", e);
        }
    }

    /** As {@link #await}, naming the ACL that the call needs, which Kafka's refusal mostly does not. */
    public static <T> T await(KafkaSettings settings, Future<T> future, String acl) {
        try {
            return await(settings, future);
        } catch (SettingException e) {
            throw e.getCause() instanceof AuthorizationException
                    ? new SettingException("Kafka at " + settings + " refuses this user, which needs " + acl, e)
                    : e;
        }
    }

    /** As {@link #await}, but empty if the topic does not exist. */
    public static <T> Optional<T> awaitTopic(KafkaSettings settings, Future<T> future, String acl) {
        try {
            return Optional.of(await(settings, future, acl));
        } catch (UnavailableException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public static TallyException explain(KafkaSettings settings, Throwable failure) {
        Optional<SettingException> certificate =
                Certificates.refusal("Kafka at " + settings, "-X ssl.truststore.location", failure);
        if (certificate.isPresent()) {
            return certificate.get();
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof AuthenticationException
                    || cause instanceof AuthorizationException
                    || cause instanceof InvalidTopicException
                    || cause instanceof InvalidSessionTimeoutException
                    || cause instanceof InconsistentGroupProtocolException
                    || cause instanceof FencedInstanceIdException
                    // After these, a member on the newer group protocol never joins again.
                    || cause instanceof UnreleasedInstanceIdException
                    || cause instanceof UnsupportedAssignorException
                    || cause instanceof GroupMaxSizeReachedException
                    || cause instanceof UnsupportedVersionException) {
                return new SettingException("Kafka at " + settings + " refuses: " + cause.getMessage(), failure);
            }
        }
        return failure instanceof TimeoutException
                ? new UnavailableException("Cannot reach Kafka at " + settings, failure)
                : new UnavailableException("Kafka at " + settings + " answers: " + failure.getMessage(), failure);
    }
}
