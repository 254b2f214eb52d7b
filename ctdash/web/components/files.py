"""A file that can take a while to make."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ctdash.web.backend import jobs
from ctdash.web.components.uncertainty import takes_a_while
from ctdash.web.protocol.actions import Download
from ctdash.web.protocol.tab import Tab


@dataclass(frozen=True)
class File:
    """`make(*arguments)` gives its content. `is_slow`: it takes a while even for a small model."""

    title: str
    name: str
    make: Callable[..., bytes | str]
    arguments: tuple[Any, ...]
    notes: tuple[str, ...] = ()
    is_slow: bool = False

    def save(self, tab: Tab, kind: str) -> Tab | Download:
        """At once, if that is quick. Otherwise the dialog that knows this `kind` of file has a job make it."""
        if self.is_slow or takes_a_while(tab):
            return tab.viewing(dialog="making", making=kind)
        return self.download(self.make(*jobs.fetched(self.arguments)))

    def job(self) -> bytes | str | jobs.Running:
        return jobs.job("file", self.make, *self.arguments)

    def download(self, content: bytes | str) -> Download:
        return Download(self.name, content.encode() if isinstance(content, str) else content)
