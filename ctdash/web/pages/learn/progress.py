"""Changing where a tab is in the lessons."""

from typing import Any

from ctdash.web.backend.context import context
from ctdash.web.pages.learn.view import LearnView
from ctdash.web.protocol.tab import Tab


def setting(tab: Tab, **values: Any) -> Tab:
    """With these controls of the current lesson set."""
    return drawable(tab.changing(LearnView, values={**tab.view.of(LearnView).values, **values}))


def drawable(tab: Tab) -> Tab:
    """Marks a change that is to be refused if it cannot be drawn, so that the last good figure stays."""
    context().refuse_undrawable = True
    return tab
