"""With CTDASH_REDIS_URL: caches in Redis, and jobs on Celery workers. Needs the extra `hosted`."""
