package dev.tally.collect;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds who sent a request through proxies. Each adds to X-Forwarded-For, so only its right end can be trusted. */
final class ClientAddress {
    private static final Pattern PRIVATE_ADDRESS = Pattern.compile(
            "(10|127|192\\.168|169\\.254|172\\.(1[6-9]|2\\d|3[01])|100\\.(6[4-9]|[7-9]\\d|1[01]\\d|12[0-7]))\\..*"
                    + "|(f[cd]|fe[89ab]|0{16})\\p{XDigit}*/64");
    private static final int IPV6_PREFIX_BYTES = 8;
    private static final int MAX_ADDRESS_LENGTH = 64;

    private ClientAddress() {}

    static String of(String peer, List<String> forwardedFor, @Nullable Integer proxies) {
        List<String> hops = new ArrayList<>(forwardedFor);
        hops.add(peer);
        int client = hops.size() - 1;
        if (proxies != null) {
            return normalize(hops.get(Math.max(0, client - proxies)));
        }
        while (client > 0
                && PRIVATE_ADDRESS.matcher(normalize(hops.get(client))).matches()) {
            client--;
        }
        return normalize(hops.get(client));
    }

    /** Without a port, and for IPv6 just the /64 prefix, since one household has all of that. */
    private static String normalize(String hop) {
        String host = hop.substring(0, Math.min(hop.length(), MAX_ADDRESS_LENGTH))
                .replaceFirst("^\\[(.*)].*|^([\\d.]+):\\d+$", "$1$2")
                .replaceFirst("%.*", "");
        try {
            if (!host.matches("[\\p{XDigit}:]*:[\\p{XDigit}:.]*")) {
                return host;
            }
            // In brackets it is a literal, and never looked up.
            InetAddress address = InetAddress.getByName("[" + host + "]");
            return address instanceof Inet6Address
                    ? HexFormat.of().formatHex(address.getAddress(), 0, IPV6_PREFIX_BYTES) + "/64"
                    : address.getHostAddress();
        } catch (UnknownHostException malformed) {
            return host;
        }
    }
}
