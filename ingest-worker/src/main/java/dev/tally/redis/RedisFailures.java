package dev.tally.redis;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.support.Certificates;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Sorts what Redis says into: send again at once, wait, or mend a setting. */
final class RedisFailures {
    private RedisFailures() {}

    /** The call was not applied, and a slot that moves or a script that reloads will soon let it through. */
    static boolean isTransient(JedisDataException reply) {
        String message = String.valueOf(reply.getMessage());
        return Stream.of("MOVED", "ASK", "TRYAGAIN", "NOSCRIPT").anyMatch(message::startsWith)
                || message.contains("non local key")
                || message.contains("during rehashing of the slot");
    }

    static boolean isNeedlessAuth(JedisException failure) {
        return String.valueOf(failure.getMessage()).contains("without any password configured");
    }

    static TallyException explain(Endpoint server, JedisException failure) {
        String message = String.valueOf(failure.getMessage()).replaceFirst(" script: \\w+, on @user_script.*", "");
        if (failure instanceof JedisAccessControlException
                || isNeedlessAuth(failure)
                || message.contains("user executing the script")
                || message.startsWith("ERR ACL")) {
            return new SettingException(
                    "Redis at " + server + " refuses this user (see --redis and its ACL): " + message, failure);
        }
        if (message.startsWith("UNDECLARED ")) {
            return new SettingException(
                    "Redis at " + server + " forbids scripts the keys that they do not declare, which Tally needs:"
                            + " connect to the server itself, not to a proxy. It answers: " + message.split(" ", 2)[1],
                    failure);
        }
        if (message.contains("DB index is out of range") || message.contains("SELECT is not allowed")) {
            return new SettingException("Redis at " + server + " has no database " + server.database(), failure);
        }
        if (failure instanceof JedisDataException reply) {
            return new UnavailableException(
                    "Redis at " + server + (isTransient(reply) ? " is moving a slot: " : " answers: ") + message,
                    failure);
        }
        return Certificates.refusal("Redis at " + server, "--redis-ca", failure)
                .map(TallyException.class::cast)
                .orElseGet(() -> unreachable(server, failure));
    }

    private static TallyException unreachable(Endpoint server, JedisException failure) {
        Throwable cause = failure.getSuppressed().length > 0 ? failure.getSuppressed()[0] : failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String reason = String.valueOf(cause.getMessage());
        if (reason.contains("certificate_required")) {
            return new SettingException(
                    "Redis at " + server
                            + " asks for a client certificate: give --redis-keystore one that it trusts, or set its tls-auth-clients to no",
                    failure);
        }
        return new UnavailableException("Cannot reach Redis at " + server + ": " + reason, failure);
    }
}
