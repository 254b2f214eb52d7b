"""The settings for hosting, from the environment."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec

from ctdash.model import InputError


@dataclass(frozen=True)
class Settings:
    redis_url: str = ""
    path_prefix: str = "/"
    public_host: str = ""

    @classmethod
    def from_environment(cls) -> "Settings":
        url = _setting("CTDASH_REDIS_URL", r"rediss?://\S+", "redis://127.0.0.1:6379/0")
        prefix = _setting("CTDASH_PATH_PREFIX", r"/|/?[\w-]+(/[\w-]+)*/?", "/ctdash/").strip("/")
        host = _setting("CTDASH_PUBLIC_HOST", r"[\w.-]+(:\d+)?", "clinic.example")
        if url and not all(map(find_spec, ("celery", "redis"))):
            raise InputError(
                "CTDASH_REDIS_URL needs Celery. Install it: pip install -r requirements-hosted.txt"
            )
        return cls(url, f"/{prefix}/" if prefix else "/", host.lower())


def _setting(name: str, pattern: str, example: str) -> str:
    value = os.environ.get(name, "")
    if value and not re.fullmatch(pattern, value, re.ASCII):
        # Not repeated, since it may hold a password.
        raise InputError(f"{name} cannot be read. Write it like {example}")
    return value
