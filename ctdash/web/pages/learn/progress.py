"""Changing where a tab is in the lessons."""

from typing import Any

from flask import g

from ctdash.web.protocol.tab import Tab


def learning(tab: Tab, **changes: Any) -> Tab:
    return tab.viewing(learn={**dict(tab.view.learn), **changes})


def setting(tab: Tab, **values: Any) -> Tab:
    """With these controls of the current lesson set."""
    return drawable(learning(tab, values={**tab.view.learn.values, **values}))


def drawable(tab: Tab) -> Tab:
    """Marks a change that is to be refused if it cannot be drawn, so that the last good figure stays."""
    g.refuse_undrawable = True
    return tab
