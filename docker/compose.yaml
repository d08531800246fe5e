# Tally with all that it needs, on one host. See docs/guide/deployment.md.
#   export TALLY_TOKEN=$(openssl rand -hex 16)
#   docker compose -f docker/compose.yaml up --build --detach --scale worker=3

x-settings: &settings
  TALLY_KAFKA: kafka:19092
  TALLY_REDIS: redis://redis:6379
  TALLY_HTTP: 0.0.0.0:8080
  TALLY_TOKEN: ${TALLY_TOKEN:?set TALLY_TOKEN to a secret, which guards the counts and Grafana}
  TALLY_LOG_FORMAT: json

x-tally: &tally
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment: *settings
  restart: unless-stopped
  stop_grace_period: 30s
  mem_limit: 1g
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  # Tally never makes a site's topic. Workers wait until this has.
  topic:
    image: apache/kafka:4.1.0
    restart: on-failure
    depends_on: [kafka]
    command: >-
      /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092
      --create --if-not-exists --topic events --partitions 12

  redis:
    image: redis:7.4
    restart: unless-stopped
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    command: >-
      redis-server --appendonly yes --appendfsync everysec --save "3600 1 900 100000"
      --maxmemory ${REDIS_MAXMEMORY:-4gb} --maxmemory-policy noeviction

  worker:
    <<: *tally
    depends_on: [kafka, redis]
    # Each worker takes one free port of the range, and any of them shows the whole group.
    ports: ["127.0.0.1:8080-8091:8080"]

  collector:
    <<: *tally
    depends_on:
      topic: {condition: service_completed_successfully}
    command: [collect, --spool, /data]
    ports: ["127.0.0.1:8100-8103:8080"]
    volumes: ["spool:/data"]

  # A volume on this host does not outlive the host: for real use, give an s3:// place and AWS_* variables.
  backup:
    <<: *tally
    depends_on: [redis]
    command: [backup, /data, --every, 12h]
    volumes: ["backups:/data"]

  archive:
    <<: *tally
    depends_on: [kafka]
    command: [archive, /data, --metrics]
    volumes: ["backups:/data"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${TALLY_TOKEN}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tally.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"

volumes:
  backups:
  spool:
  kafka:
  redis:
  prometheus:
