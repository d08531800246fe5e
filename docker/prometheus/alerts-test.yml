# promtool test rules docker/prometheus/alerts-test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an outage of Redis fires and clears, and a short spike does not fire
    interval: 1m
    input_series:
      - {series: 'tally_lag_seconds{store="s", topic="t", partition="0"}', values: 0 90 0 0 60 120 180 240 0}
      - {series: 'tally_redis_up{store="s"}', values: 1 0 1 0 0 0 0 0 1}
    alert_rule_test:
      - {eval_time: 1m, alertname: TallyLagging}
      - {eval_time: 1m, alertname: TallyCannotReachRedis}
      - eval_time: 7m
        alertname: TallyLagging
        exp_alerts:
          - exp_labels: {store: s, severity: critical}
            exp_annotations: {summary: "s is 4m 0s behind. `tally status` says why."}
      - eval_time: 7m
        alertname: TallyCannotReachRedis
        exp_alerts:
          - exp_labels: {store: s, severity: critical}
            exp_annotations: {summary: A worker of s cannot reach Redis.}
      - {eval_time: 8m, alertname: TallyLagging}
      - {eval_time: 8m, alertname: TallyCannotReachRedis}

  - name: what hides the lag fires by itself
    interval: 1m
    input_series:
      - {series: 'tally_records_read_total{store="s"}', values: 1 1 1 1 stale}
      - {series: 'tally_kafka_up{store="s"}', values: 1 0 0 0 stale}
      - {series: 'tally_partition_stopped{store="s", topic="t", partition="0"}', values: 0 1}
    alert_rule_test:
      - {eval_time: 0m, alertname: TallyPartitionStopped}
      - eval_time: 1m
        alertname: TallyPartitionStopped
        exp_alerts:
          - exp_labels: {store: s, topic: t, partition: "0", severity: critical}
            exp_annotations: {summary: "t-0 is stopped. `tally offsets` says why."}
      - eval_time: 3m
        alertname: TallyCannotReachKafka
        exp_alerts:
          - exp_labels: {store: s, severity: critical}
            exp_annotations: {summary: A worker of s cannot read its topics.}
      - {eval_time: 3m, alertname: TallyHasNoWorker}
      - eval_time: 6m
        alertname: TallyHasNoWorker
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No worker answers.}

  - name: rejects fire by their share, but not a few on a quiet site
    interval: 1m
    input_series:
      - {series: 'tally_records_read_total{store="surge"}', values: 0+1000x15}
      - {series: 'tally_records_total{store="surge", outcome="rejected"}', values: 0+250x15}
      - {series: 'tally_records_read_total{store="usual"}', values: 0+100000x15}
      - {series: 'tally_records_total{store="usual", outcome="rejected"}', values: 0+250x15}
      - {series: 'tally_records_read_total{store="quiet"}', values: 0+2x15}
      - {series: 'tally_records_total{store="quiet", outcome="rejected"}', values: 0+1x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: TallyRejectsSurge
        exp_alerts:
          - exp_labels: {store: surge, severity: warning}
            exp_annotations: {summary: "surge rejects 25% of its records. See `tally dead-letters`."}

  - name: memory fires near a limit, and never without one
    interval: 1m
    input_series:
      - {series: 'tally_redis_memory_used_bytes{store="s", server="full"}', values: 90x6}
      - {series: 'tally_redis_memory_limit_bytes{store="s", server="full"}', values: 100x6}
      - {series: 'tally_redis_memory_used_bytes{store="s", server="roomy"}', values: 50x6}
      - {series: 'tally_redis_memory_limit_bytes{store="s", server="roomy"}', values: 100x6}
      - {series: 'tally_redis_memory_used_bytes{store="s", server="unlimited"}', values: 90x6}
      - {series: 'tally_redis_memory_limit_bytes{store="s", server="unlimited"}', values: 0x6}
    alert_rule_test:
      - eval_time: 6m
        alertname: TallyRedisMemory
        exp_alerts:
          - exp_labels: {store: s, server: full, severity: warning}
            exp_annotations: {summary: Redis at full uses 90% of maxmemory. Counting waits once it is full.}

  - name: retention fires past half
    interval: 1m
    input_series:
      - {series: 'tally_retention_used_ratio{store="s", topic="near", partition="0"}', values: 0.75x6}
      - {series: 'tally_retention_used_ratio{store="s", topic="far", partition="0"}', values: 0.25x6}
    alert_rule_test:
      - eval_time: 6m
        alertname: TallyNearsRetention
        exp_alerts:
          - exp_labels: {store: s, topic: near, severity: critical}
            exp_annotations: {summary: Uncounted records of near have used 75% of Kafka's retention. Raise it now.}

  - name: an archive may trail by its roll age, but not wait for long
    interval: 10m
    input_series:
      - {series: 'tally_archive_lag_seconds{store="s", topic="t", partition="0"}', values: 0+600x9}
      - {series: 'tally_archive_waiting{store="s"}', values: 0 0 0 0 0 0 1 1 1 1}
    alert_rule_test:
      - {eval_time: 55m, alertname: TallyArchiveLagging}
      - eval_time: 90m
        alertname: TallyArchiveLagging
        exp_alerts:
          - exp_labels: {store: s, severity: warning}
            exp_annotations: {summary: The archive of s is falling behind. Its log says why.}

  - name: a backup that is too old fires until there is a new one, and so does a spool that fills
    interval: 1m
    input_series:
      - {series: 'tally_backup_age_seconds{store="s"}', values: 90000x70 60}
      - {series: 'tally_topic_retention_seconds{store="s", topic="long"}', values: 604800x71}
      - {series: 'tally_topic_retention_seconds{store="s", topic="short"}', values: 86400x71}
      - {series: 'tally_spool_bytes{store="s"}', values: 30x10 0}
      - {series: 'tally_spool_oversized_bytes{store="s"}', values: 20x10 0}
      - {series: 'tally_spool_limit_bytes{store="s"}', values: 100x11}
    alert_rule_test:
      - eval_time: 70m
        alertname: TallyBackupTooOld
        exp_alerts:
          - exp_labels: {store: s, severity: critical}
            exp_annotations: {summary: "No backup of s is newer than Kafka's retention. Run `tally backup`."}
      - {eval_time: 71m, alertname: TallyBackupTooOld}
      - eval_time: 10m
        alertname: TallySpoolFilling
        exp_alerts:
          - exp_labels: {store: s, severity: warning}
            exp_annotations: {summary: "A collector's spool for s is 50% full. Its log says why."}
      - {eval_time: 11m, alertname: TallySpoolFilling}
