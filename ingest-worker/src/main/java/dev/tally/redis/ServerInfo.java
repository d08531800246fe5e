package dev.tally.redis;

import java.util.HashMap;
import java.util.Map;

/** A server's reply to INFO, which managed services allow where they block CONFIG. */
public record ServerInfo(String address, Map<String, String> fields) {
    static ServerInfo parse(String address, String reply) {
        Map<String, String> fields = new HashMap<>();
        reply.lines()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2)
                .forEach(parts -> fields.put(parts[0], parts[1]));
        return new ServerInfo(address, fields);
    }

    /** Managed services leave fields out. */
    public boolean has(String field) {
        return fields.containsKey(field);
    }

    /** {@code standalone}, {@code cluster} or {@code sentinel}. Valkey has its own name for the field. */
    String mode() {
        return fields.getOrDefault("redis_mode", text("server_mode"));
    }

    boolean isCluster() {
        return has("cluster_enabled") ? number("cluster_enabled") == 1 : mode().equals("cluster");
    }

    /** Empty if the server does not give the field. */
    public String text(String field) {
        return fields.getOrDefault(field, "");
    }

    /** 0 if the server does not give the field. */
    public long number(String field) {
        return Long.parseLong(fields.getOrDefault(field, "0"));
    }

    /** Whether the server may evict keys that have no TTL, as the store's are. A hidden memory limit is still one. */
    public boolean evictsAnyKey() {
        return text("maxmemory_policy").startsWith("allkeys-")
                && !text("maxmemory").equals("0");
    }
}
