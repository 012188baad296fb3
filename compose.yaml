name: paretoq

x-role: &role
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 20s
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_healthy
  environment: &environment
    PARETOQ_REDIS_URL: redis://redis:6379/0
    PARETOQ_DATABASE_URL: postgresql://paretoq@postgres/paretoq
    PGPASSWORD: &database-password ${POSTGRES_PASSWORD:-paretoq}
    PARETOQ_WEBHOOK_HOSTS: ${PARETOQ_WEBHOOK_HOSTS:-}
  healthcheck: &healthcheck
    test: [CMD, paretoq, alive]
    interval: 30s
    timeout: 10s
    start_period: 60s

services:
  redis:
    image: redis:7-alpine
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory, "${REDIS_MAXMEMORY:-2gb}",
              --maxmemory-policy, noeviction]
    user: redis
    restart: unless-stopped
    volumes:
      - redis-data:/data
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s
      retries: 20

  # Like Redis, it has no published port. Its password is fixed when its volume is first made.
  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: paretoq
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, paretoq]
      interval: 5s
      timeout: 3s
      retries: 20

  api:
    <<: *role
    # Inside the container it must listen on every address, where other containers reach it. So it needs keys.
    command: [api, --host, 0.0.0.0]
    environment:
      <<: *environment
      PARETOQ_API_KEYS: ${PARETOQ_API_KEYS:?give each owner a key, as in PARETOQ_API_KEYS=local:A-LONG-SECRET}
      PARETOQ_STARTUP_S: 60
    ports:
      - 127.0.0.1:${PARETOQ_PORT:-8750}:8750
    healthcheck:
      <<: *healthcheck
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8750/readyz', timeout=5)"]

  worker-short:
    <<: *role
    command: [worker, --queues, "short,batch"]

  worker-long:
    <<: *role
    command: [worker, --queues, long]
    environment:
      <<: *environment
      PARETOQ_SOURCE_DIR: /source
    volumes:
      - type: bind
        source: ${PARETOQ_SOURCE_DIR:-./examples}
        target: /source
        read_only: true

  scheduler:
    <<: *role
    command: [scheduler]

volumes:
  redis-data:
  postgres-data:
