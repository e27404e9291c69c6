# `make up` writes .env and starts this. docs/cluster.md explains it.
name: claimwatch

x-service: &service
  restart: unless-stopped
  logging: {driver: local}  # rotates, which the default does not

x-settings: &settings
  CLAIMWATCH_HOME: /data
  CLAIMWATCH_KAFKA_BROKERS: kafka:19092
  CLAIMWATCH_CLICKHOUSE_URL: http://clickhouse:8123
  CLAIMWATCH_CLICKHOUSE_DATABASE: claimwatch
  CLAIMWATCH_CLICKHOUSE_USER: claimwatch
  CLAIMWATCH_HEALTH_HOST: 0.0.0.0  # for a Prometheus on the same network; it is not published
  CLAIMWATCH_HEALTH_PORT: 8080
  GRAFANA_ADMIN_PASSWORD: ""  # .env has it, and no role needs it

x-claimwatch: &claimwatch
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-role: &role
  <<: *claimwatch
  env_file: .env
  environment: *settings
  stop_grace_period: 2m  # to finish the batch in hand
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - |
        import http.client, os, sys
        role = http.client.HTTPConnection("127.0.0.1", int(os.environ["CLAIMWATCH_HEALTH_PORT"]))
        role.request("GET", "/health")
        sys.exit(role.getresponse().status != 200)
    interval: 10s
    timeout: 5s
    start_period: 2m
  depends_on:
    kafka: {condition: service_healthy}
    clickhouse: {condition: service_healthy}

services:
  kafka:
    <<: *service
    image: apache/kafka:4.3.1
    environment:
      CLUSTER_ID: Y2xhaW13YXRjaC1rYWZrYQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:19093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:19093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # With no replica to fall back on, a message must be on disk before it is acknowledged.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 20s
      timeout: 20s
      start_period: 2m

  clickhouse:
    <<: *service
    image: clickhouse/clickhouse-server:26.8.29.10
    environment:
      CLICKHOUSE_USER: claimwatch  # replaces `default`
      CLICKHOUSE_PASSWORD: ${CLAIMWATCH_CLICKHOUSE_PASSWORD:?run make up, which writes .env}
      CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD: &reader-password
        ${CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD:?run make up, which writes .env}
    ports: ["127.0.0.1:8123:8123"]
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/clickhouse/server.xml:/etc/clickhouse-server/config.d/claimwatch.xml:ro
      - ./deploy/clickhouse/grafana-user.xml:/etc/clickhouse-server/users.d/grafana.xml:ro
    ulimits:
      nofile: {soft: 262144, hard: 262144}
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8123/ping"]
      interval: 10s
      timeout: 5s
      start_period: 2m

  worker:
    <<: *role
    command: [worker]
    scale: ${WORKERS:-1}
    volumes: ["./models:/models:ro"]

  analytics:
    <<: *role
    command: [analytics]
    depends_on:
      clickhouse: {condition: service_healthy}

  feed:
    <<: *role
    profiles: [live]
    command: [ingest, "${FEED:-bluesky}"]
    volumes: ["feed:/data"]  # its cursor

  page:
    <<: *role
    profiles: [page]
    command: [serve, --host, 0.0.0.0, --port, "8765"]  # so it needs a login in .env
    ports: ["127.0.0.1:${PAGE_PORT:-8765}:8765"]
    volumes: ["./models:/models:ro"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8765))"]
      interval: 10s
      timeout: 5s
      start_period: 2m
    depends_on:
      clickhouse: {condition: service_healthy}

  demo:
    <<: *role
    profiles: [demo]
    restart: "no"
    entrypoint: [sh, -ec]
    command:
      - |
        claimwatch demo --write /tmp/demo.csv
        exec claimwatch ingest /tmp/demo.csv --dataset demo
    healthcheck: {disable: true}

  provisioning:
    <<: *claimwatch
    restart: "no"
    command: [grafana, write, /provisioning]
    environment:
      CLAIMWATCH_GRAFANA_CLICKHOUSE_URL: clickhouse://clickhouse:9000
    network_mode: none
    volumes: ["provisioning:/provisioning"]

  grafana:
    <<: *service
    image: grafana/grafana:13.2.4
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?run make up, which writes .env}
      GF_PLUGINS_PREINSTALL_SYNC: grafana-clickhouse-datasource@4.23.2
      GF_PATHS_PROVISIONING: /provisioning
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /provisioning/dashboards/claimwatch/claimwatch-overview.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"  # a snapshot would publish posts' text
      CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD: *reader-password
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - provisioning:/provisioning:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      timeout: 5s
      start_period: 10m  # the first start downloads the plugin and builds Grafana's database
    depends_on:
      provisioning: {condition: service_completed_successfully}
      analytics: {condition: service_healthy}  # it makes the tables that the alert rule reads

volumes:
  kafka:
  clickhouse:
  grafana:
  provisioning:
  feed:
