# The service on PostgreSQL. See docs/replicas.md.
services:
  drover:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      DROVER_STORE: postgres://drover@postgres/drover?sslmode=disable
      # Apart from the URL, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?put the password of the database in .env}
      DROVER_PUBLIC_URL: ${DROVER_PUBLIC_URL:-}
      DROVER_GITHUB_URL: ${DROVER_GITHUB_URL:-}
    ports: ["127.0.0.1:8787:8787"]
    volumes: ["credentials:/data"]
    stop_grace_period: 20s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: drover
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put the password of the database in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that only initialises the database does not offer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, drover]
      interval: 2s
      retries: 30

volumes:
  credentials:
  database:
