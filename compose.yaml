# docker compose up --build        See docs/guide/hosting.md.
services:
  app:
    build: .
    ports: ["127.0.0.1:8050:8050"]
    environment:
      CTDASH_REDIS_URL: redis://redis:6379/0
      CTDASH_PUBLIC_HOST: ${CTDASH_PUBLIC_HOST:-localhost}
      CTDASH_PATH_PREFIX: ${CTDASH_PATH_PREFIX:-/}
    depends_on: [redis]
    restart: unless-stopped

  worker:
    build: .
    command: ["ctdash", "worker"]
    environment:
      CTDASH_REDIS_URL: redis://redis:6379/0
    healthcheck:
      disable: true # The image's check is for the app.
    depends_on: [redis]
    restart: unless-stopped

  redis:
    image: redis:7.0
    # Nothing is written to disk. When it is full, what was used longest ago goes, but never the queue.
    command: ["redis-server", "--save", "", "--appendonly", "no", "--maxmemory", "1536mb", "--maxmemory-policy", "volatile-lru"]
    restart: unless-stopped
