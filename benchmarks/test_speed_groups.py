"""An AUC for each of many groups, against the rank formula in Polars and in DuckDB."""

import os

import duckdb
import numpy as np
import polars as pl
import pytest
from racing import Faster
from scores import scored

import fastroc

ROWS = int(os.environ.get("FASTROC_GROUP_ROWS", 10_000_000))

POSITIVES = pl.col("y").sum().cast(pl.Float64)
RANK_SUM = pl.col("s").rank().filter(pl.col("y")).sum()
AUC = (RANK_SUM - POSITIVES * (POSITIVES + 1) / 2) / (POSITIVES * (pl.len() - POSITIVES))

# Among tied rows, rank() is the first and the running count the last.
QUERY = """
select (sum(rank) filter (y) - count_if(y) * (count_if(y) + 1) / 2)
    / (count_if(y) * count_if(not y)) as auc
from (select g, y, (rank() over own + count(*) over own) / 2 as rank
    from frame window own as (partition by g order by s))
group by g order by g
"""


@pytest.mark.parametrize(
    ("groups", "text", "targets"),
    [
        (ROWS // 100, False, [Faster("Polars", 5)]),
        (ROWS // 100, True, []),
        (ROWS // 5, False, []),
        (30, False, []),
    ],
)
def test_auc_by_group(race, groups, text, targets):
    labels, scores = scored(ROWS)
    keys = np.random.default_rng(1).integers(0, groups, ROWS)
    frame = pl.DataFrame({"y": labels, "s": scores, "g": keys})
    if text:
        frame = frame.with_columns(g=pl.format("user-{}", "g"))
    database = duckdb.connect()
    database.register("frame", frame.to_arrow())

    def with_polars():
        return frame.lazy().group_by("g").agg(auc=AUC).sort("g").collect()["auc"].to_numpy()

    race(
        f"AUC of {groups:,} groups with {'text' if text else 'integer'} keys, {ROWS:,} rows",
        lambda: fastroc.auc_by_group("y", "s", "g", data=frame).table["auc"].to_numpy(),
        *targets,
        peers={
            "Polars": with_polars,
            "DuckDB": lambda: database.sql(QUERY).pl()["auc"].to_numpy(),
        },
        rounds=5 if targets else 3,
    )
