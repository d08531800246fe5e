groups:
  - name: tally
    rules:
      - alert: TallyLagging
        expr: max by (store) (tally_lag_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.store }} is {{ $value | humanizeDuration }} behind. `tally status` says why."

      # Workers report the lag, so without one the rule above is silent.
      - alert: TallyHasNoWorker
        expr: absent(tally_records_read_total)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers.

      # Nor can a worker see the lag grow without Kafka.
      - alert: TallyCannotReachKafka
        expr: min by (store) (tally_kafka_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A worker of {{ $labels.store }} cannot read its topics.

      - alert: TallyCannotReachRedis
        expr: min by (store) (tally_redis_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A worker of {{ $labels.store }} cannot reach Redis.

      - alert: TallyPartitionStopped
        expr: max by (store, topic, partition) (tally_partition_stopped) == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topic }}-{{ $labels.partition }} is stopped. `tally offsets` says why."

      - alert: TallyRejectsSurge
        expr: >-
          sum by (store) (rate(tally_records_total{outcome="rejected"}[5m]))
          / sum by (store) (rate(tally_records_read_total[5m])) > 0.01
          and sum by (store) (increase(tally_records_total{outcome="rejected"}[5m])) >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.store }} rejects {{ $value | humanizePercentage }} of its records. See `tally dead-letters`."

      - alert: TallyRedisMemory
        expr: max by (store, server) (tally_redis_memory_used_bytes / (tally_redis_memory_limit_bytes > 0)) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis at {{ $labels.server }} uses {{ $value | humanizePercentage }} of maxmemory. Counting waits once it is full.

      - alert: TallyNearsRetention
        expr: max by (store, topic) (tally_retention_used_ratio) > 0.5
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Uncounted records of {{ $labels.topic }} have used {{ $value | humanizePercentage }} of Kafka's retention. Raise it now.

      # A file is written every hour. An archiver that cannot even list its place knows no lag.
      - alert: TallyArchiveLagging
        expr: >-
          max by (store) (tally_archive_lag_seconds) > 3 * 3600
          or min by (store) (min_over_time(tally_archive_waiting[15m])) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The archive of {{ $labels.store }} is falling behind. Its log says why.

      - alert: TallyBackupTooOld
        expr: min by (store) (tally_backup_age_seconds) > min by (store) (tally_topic_retention_seconds)
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: No backup of {{ $labels.store }} is newer than Kafka's retention. Run `tally backup`.

      - alert: TallySpoolFilling
        expr: max by (store) ((tally_spool_bytes + tally_spool_oversized_bytes) / tally_spool_limit_bytes) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A collector's spool for {{ $labels.store }} is {{ $value | humanizePercentage }} full. Its log says why.
