name: hitrate

x-password: &password ${POSTGRES_PASSWORD:?choose one and put it in .env, as docs/operations/deployment.md shows}

services:
  db:
    image: postgres:17
    environment:
      POSTGRES_USER: hitrate
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the temporary server of the first start answers on the socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "hitrate"]
      interval: 2s
      retries: 30
    shm_size: 256mb
    restart: unless-stopped

  app:
    build:
      context: .
      args:
        EXTRAS: ${HITRATE_EXTRAS:-}
    environment:
      HITRATE_DATABASE_URL: postgresql://hitrate@db/hitrate
      # Apart from the URL, a password needs no escaping.
      PGPASSWORD: *password
      HITRATE_ADMIN_TOKEN:
      HITRATE_ALERT_URL:
      HITRATE_WEBHOOK_INTERNAL_HOSTS:
      HITRATE_OIDC_ISSUER:
      HITRATE_OIDC_CLIENT_ID:
      HITRATE_OIDC_CLIENT_SECRET:
      HITRATE_OIDC_PUBLIC_URL:
      HITRATE_OIDC_SCOPES:
      HITRATE_OIDC_GROUPS_CLAIM:
      HITRATE_OIDC_AUDIENCE:
      HITRATE_ALLOWED_HOSTS:
      HITRATE_JUDGE:
      HITRATE_JUDGE_API_KEY:
      HITRATE_JUDGE_URL:
    # Any other setting can go in .env too.
    env_file:
      - path: .env
        required: false
    # Docker Desktop has this name for the host, where a judge may run. On Linux it must be added.
    extra_hosts:
      - host.docker.internal:host-gateway
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    depends_on:
      db:
        condition: service_healthy
    # Long enough for a call that is waiting on the judge, and then for the jobs, to finish.
    stop_grace_period: 80s
    restart: unless-stopped

volumes:
  postgres:
  data:
