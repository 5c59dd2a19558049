# This file has never been run. See docs/operations.md.
# It needs .env, with Slack's tokens and a POSTGRES_PASSWORD of letters and digits.
# Before running more than one bot, set HINDSIGHT_URL: containers cannot share the embedded Hindsight.
services:
  bot:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    env_file: .env
    environment:
      COUNTERSIGN_HOME: /data
      DATABASE_URL: postgresql://countersign:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/countersign
    volumes:
      - memory:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - record:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "countersign"]
      interval: 5s

volumes:
  memory:
  record:
