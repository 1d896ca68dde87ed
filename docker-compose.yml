# One server on SQLite:   docker compose up
# Two on PostgreSQL:      docker compose --profile postgres up replica-1 replica-2
#                         with POSTGRES_PASSWORD and BAYESOPT_ADMIN_TOKEN set
# Ports are published on this machine only. docs/operations.md says how to serve a network.

x-server: &server
  build: .
  command: ["--allow-plaintext", "--public-url", "http://127.0.0.1:8080"]
  healthcheck:
    test: ["CMD", "python", "-c", "import urllib3; exit(urllib3.request('GET', 'http://127.0.0.1:8080/readyz').status != 200)"]
    interval: 10s
    timeout: 5s
    start_period: 10s
  restart: unless-stopped

x-replica: &replica
  <<: *server
  profiles: [postgres]
  environment:
    BAYESOPT_DB: postgresql://bayesopt@postgres/bayesopt
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
    BAYESOPT_ADMIN_TOKEN: ${BAYESOPT_ADMIN_TOKEN:-}
  depends_on:
    postgres:
      condition: service_healthy

services:
  bayesopt:
    <<: *server
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    environment:
      BAYESOPT_ADMIN_TOKEN: ${BAYESOPT_ADMIN_TOKEN:-}
    volumes: [studies:/data]

  replica-1:
    <<: *replica
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:50052:50051", "127.0.0.1:8081:8080"]

  postgres:
    image: postgres:17
    profiles: [postgres]
    environment:
      POSTGRES_USER: bayesopt
      # No default: the image refuses to start without one.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "bayesopt"]
      interval: 5s
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped

volumes:
  studies:
  postgres:
