"""The data behind the reference fits, read with pandas alone."""

from pathlib import Path

import numpy as np
import pandas as pd

from ctdash.model.series import Series

DATA = Path(__file__).parents[3] / "shared" / "data"
ITEMS = ("se_selfdoub", "phy_tired", "mood_irritat", "pat_restl")


def diary(items=ITEMS, folder=DATA):
    table = pd.read_csv(folder / "ESMdata.csv").dropna(subset=list(items), how="all")
    stamps = pd.to_datetime(table["date"] + " " + table["resptime_s"], format="%d/%m/%y %H:%M:%S")
    table = table.assign(hours=(stamps - stamps.min()).dt.total_seconds() / 3600).sort_values("hours")
    return Series(items, table["hours"], table[list(items)], np.zeros(len(table), int), time_unit="hours")


def panel():
    table = pd.read_csv(DATA / "anomauth_long.csv").dropna(subset=["Y1", "Y2"], how="all")
    person, ids = pd.factorize(table["id"])
    return Series(("Y1", "Y2"), table["time"], table[["Y1", "Y2"]], person, tuple(map(str, ids)))
