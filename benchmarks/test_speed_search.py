"""The search for slices: 1M rows, 20 columns and 2 models, with one fault of 1,300 rows."""

import itertools
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from processes import measured
from racing import Faster, Timed, Within, duration
from sliceline.slicefinder import Slicefinder
from test_speed_files import FASTROC, MILLION, record_peak

import fastroc

SIZES = {f"c{size}": size for size in (2, 3, 5, 8, 10, 12, 24, 31, 50, 2000)}
NUMBERS = [f"x{number}" for number in range(10)]
FAULT = "c24=17, c31=3"


def rows_with_a_fault(rows, seed=0):
    random = np.random.default_rng(seed)
    data = {name: random.integers(0, size, rows) for name, size in SIZES.items()}
    data |= {name: random.standard_normal(rows) for name in NUMBERS}
    y = random.random(rows) < 0.2
    signal, noise = 1.5 * y + random.standard_normal(rows), random.standard_normal((3, rows))
    inside = (data["c24"] == 17) & (data["c31"] == 3)
    new = np.where(inside, noise[2], signal + 0.4 * noise[0])
    return data | {"y": y, "new": new, "old": signal + 0.4 * noise[1]}


def searched(data, depth=2):
    found = fastroc.find_slices("y", ["new", "old"], data=data, baseline="old", depth=depth)
    assert found.table["slice"].to_pylist() == [FAULT] or MILLION < 1_000_000


def in_deciles(data):
    """The peers get the numbers so, ready made."""
    return data | {name: pd.qcut(data[name], 10, labels=False) for name in NUMBERS}


def test_beside_sliceline(race):
    """It goes by each row's loss. It gets few rows, and not the column of 2,000 values, since it
    asks for 30 GiB for a million rows, and for over 300 GiB with that column.
    """
    data = rows_with_a_fault(MILLION // 10)
    del data["c2000"]
    matrix = np.column_stack([*list(in_deciles(data).values())[:-3]])
    new, old = (np.logaddexp(0, np.where(data["y"], -1, 1) * data[m]) for m in ("new", "old"))
    finder = Slicefinder(alpha=0.95, k=1, max_l=2, min_sup=200, verbose=False)
    race(
        "`find_slices`, 100,000 rows and 19 columns, at depth 2",
        lambda: fastroc.find_slices("y", ["new", "old"], data=data, baseline="old"),
        Faster("sliceline", 1),
        once={"sliceline": lambda: finder.fit(matrix, np.maximum(new - old, 0))},
    )


def test_in_memory(race, record):
    data = rows_with_a_fault(MILLION)
    binned = in_deciles(data)
    pairs = list(map(list, itertools.combinations([*SIZES, *NUMBERS], 2)))

    def all_pairs():
        return fastroc.evaluate(
            "y", ["new", "old"], data=binned, each=pairs, figures="auc", baseline="old"
        ).gate()

    medians = race(
        "`find_slices`, 1M rows and 20 columns, at depth 2",
        lambda: searched(data),
        Faster("`evaluate` over all pairs", 1),
        once={"`evaluate` over all pairs": all_pairs},
        rounds=3,
    )
    record("", duration(medians["fastroc"]), "2 s", medians["fastroc"] <= 2)


def test_depth_three(race, record):
    data = rows_with_a_fault(MILLION)
    medians = race("The same at depth 3", lambda: searched(data, 3), rounds=1)
    record("", duration(medians["fastroc"]), "15 s", medians["fastroc"] <= 15)


def test_from_a_file(race, record, tmp_path):
    peaks = []

    def command(millions, times=1):
        path = tmp_path / f"{millions}.parquet"
        if not path.exists():
            with pq.ParquetWriter(path, pa.table(rows_with_a_fault(1)).schema) as writer:
                for seed in range(millions):
                    writer.write_table(pa.table(rows_with_a_fault(MILLION, seed)), 1 << 17)
        flags = ["--label=y", "--score=new", "--baseline=old", "--memory=512MiB", "--json"]
        ran = measured([FASTROC, "search", path, *flags])
        assert json.loads(ran.output)["table"][0]["slice"] == FAULT
        peaks.append(ran.peak)
        return Timed(None, times * ran.seconds)

    command(2)  # so that compiling is not measured
    peaks.clear()
    race(
        "`search --memory 512MiB`: 10M such rows of Parquet",
        lambda: command(10),
        Within("5 times 2M rows", 1.5),
        yardsticks={"5 times 2M rows": lambda: command(2, 5)},
        rounds=1,
    )
    record_peak(record, peaks)
    for file in tmp_path.iterdir():
        file.unlink()
