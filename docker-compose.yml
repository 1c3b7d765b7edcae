# Temporal on PostgreSQL, the API and a worker. docs/deployment.md says how to start it.
name: sluice

x-sluice: &sluice
  build: .
  image: sluice:1.0.0
  init: true
  restart: unless-stopped
  # A worker gives its agents time to leave a note.
  stop_grace_period: 30s
  # The variables that the settings name, and the AWS SDK's.
  env_file: [{ path: .env, required: false }]
  environment:
    TEMPORAL_ADDRESS: temporal:7233
    SLUICE_BLOBS: ${SLUICE_BLOBS:-/blobs}
    SLUICE_SECRET: ${SLUICE_SECRET:?put a long random text in .env}
    SLUICE_ADMIN_TOKEN: ${SLUICE_ADMIN_TOKEN:?put a long random text in .env}
    SLUICE_METRICS_PORT: 7421
    SLUICE_URL: http://api:7420
    SLUICE_PUBLIC_URL: ${SLUICE_PUBLIC_URL:-http://localhost:7420}
    SLUICE_TEMPORAL_UI_URL: ${SLUICE_TEMPORAL_UI_URL:-http://localhost:8233}
  configs:
    - { source: settings, target: /app/sluice.yaml }
  volumes:
    - blobs:/blobs
    # With no name, each container gets its own. Two workers must not share their clones and worktrees.
    - /data
  depends_on:
    temporal-namespace: { condition: service_completed_successfully }

services:
  api:
    <<: *sluice
    command: [api]
    ports: ['7420:7420']
    healthcheck:
      # Ready means that Temporal and a worker answer too.
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *sluice
    command: [worker]
    healthcheck:
      # It opens the port for its metrics once it has reached Temporal and the blob store. Any answer will do.
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7421/metrics').then(() => process.exit(0))"]
      interval: 10s
      timeout: 10s
      start_period: 60s

  postgres:
    image: postgres:16.15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?put a long random text in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 3s
      retries: 40

  # Makes Temporal's two databases, or brings them up to this version.
  temporal-schema:
    image: &tools temporalio/admin-tools:1.31.0
    environment:
      SQL_PASSWORD: *password
    entrypoint: [sh, -euc]
    command:
      - |
        prepare() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d /etc/temporal/schema/postgresql/v12/$$2/versioned
        }
        prepare temporal temporal
        prepare temporal_visibility visibility
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - { source: temporal, target: /etc/temporal/dynamic.yaml }
    # Access to Temporal is full trust, so it and its UI stay on loopback.
    ports: ['127.0.0.1:7233:7233']
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 3s
      retries: 40
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    image: *tools
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -c]
    command:
      - |
        until temporal operator namespace describe --namespace default; do
          temporal operator namespace create --namespace default --retention 365d
          sleep 2
        done
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ['127.0.0.1:8233:8080']
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '8080']
      interval: 10s
    depends_on:
      temporal: { condition: service_healthy }

  forgejo:
    profiles: [forgejo]
    image: codeberg.org/forgejo/forgejo:11.0.14
    restart: unless-stopped
    ports: ['127.0.0.1:3000:3000']
    volumes:
      - forgejo:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, 'http://127.0.0.1:3000/api/healthz']
      interval: 10s

configs:
  settings:
    file: ./sluice.yaml
  temporal:
    content: |
      history.MaxBufferedQueryCount: [{ value: 200 }]
      history.workflowIdReuseMinimalInterval: [{ value: 0s }]

volumes:
  blobs:
  postgres:
  forgejo:
