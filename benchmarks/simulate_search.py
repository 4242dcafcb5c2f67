"""Print how often a search finds what is there, and what is not, as docs/search.md gives it.

Usage: python benchmarks/simulate_search.py [RUNS]
"""

import functools
import sys
from pathlib import Path

import numpy as np
from flights import MODELS, flights, scores_of

import fastroc

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from simulated_search import equal_models, names, search, sigmoid, spoil, with_positives

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 200
ROWS = 30_000  # of which one country's tablets are 300, and its desks 900


def made_up(seed, users=0):
    return equal_models(ROWS, seed, users, more=2)


def finds_anything(seed, users=0, **more):
    return bool(names(search(made_up(seed, users)[0], **more)))


def with_weights(seed):
    data, random = made_up(seed)
    weights = random.lognormal(0, 1, ROWS)
    return bool(names(search(data, sample_weight=weights, weight_kind="sampling")))


def alone(seed):
    data, _ = made_up(seed)
    del data["old"]
    return bool(names(fastroc.find_slices("y", "new", data=data)))


def planted(seed, positives=None, users=0, is_only=False):
    data, random = equal_models(33_333, seed, users, more=2)
    inside = (data["country"] == "C") & (data["device"] == "desk")
    if positives:
        with_positives(data, inside, random, positives)
    spoil(data, inside, random)
    return names(search(data))[: None if is_only else 1] == ["country=C, device=desk"]


def in_a_range(seed):
    """Its edges are no deciles."""
    data, random = made_up(seed)
    spoil(data, (data["country"] == "C") & (np.abs(data["x0"] - 0.3) < 0.45), random)
    found = names(search(data))
    return len(found) == 1 and found[0].startswith("country=C, x0=")


def shifted(seed):
    data, _ = made_up(seed)
    inside = (data["country"] == "C") & (data["device"] == "desk")
    data["new"][inside] = sigmoid(np.log(data["new"] / (1 - data["new"]))[inside] + 2)
    return any("country=C" in name and "device=desk" in name for name in names(search(data)))


def beside_gains(seed):
    """The slice's scores lie between the two classes' others, where they do no harm to all rows."""
    data, random = made_up(seed)
    y, inside, noise = data["y"], data["country"] == "C", random.standard_normal(ROWS)
    data["new"] = np.where(inside, 1.1 * y + 1.45, 4 * y) + noise
    return names(search(data))[:1] == ["country=C"]


def at_the_stated_loss(seed):
    data, random = made_up(seed)
    inside = data["country"] == "C"
    loss = search(data).detectable_loss(int(inside.sum()))
    spoil(data, inside, random, loss / (fastroc.roc_auc(data["y"], data["new"]) - 0.5))
    return bool(names(search(data)))


@functools.cache
def real():
    rows = flights()
    scores = [scores_of(rows, MODELS["at departure"], seed) for seed in (0, 1)]
    logits = [np.log(each / (1 - each)) for each in scores]
    keys = ["carrier", "origin", "dest", "month", "day", "hour", "distance", "air_time", "flight"]
    data = {
        name: rows[name].astype("category") if name in keys[:3] else rows[name] for name in keys
    }
    return data | {"y": rows.y.to_numpy()}, logits, rows.date.dt.day_of_year.to_numpy()


def on_flights(seed, by_day=False):
    """The two fitted models change places at random, for each row or each day, and so are equal."""
    (data, (one, other), day), random = real(), np.random.default_rng(seed)
    swapped = (random.random(len(day)) < 0.5)[day if by_day else slice(None)]
    models = {"new": np.where(swapped, one, other), "old": np.where(swapped, other, one)}
    return data | models | ({"user": day} if by_day else {}), random


def planted_in_flights(seed):
    """In a carrier and month of about 1,000 flights. The finding must be mostly those rows."""
    data, random = on_flights(seed)
    sizes = data["month"].groupby([data["carrier"], data["month"]], observed=True).size()
    carrier, month = random.choice(sizes[sizes.between(800, 1400)].index.to_numpy())
    spoil(data, ((data["carrier"] == carrier) & (data["month"] == month)).to_numpy(), random)
    return names(search(data))[:1] == [f"carrier={carrier}, month={month}"]


CASES = {
    "Equal models: anything is found": finds_anything,
    "at depth 3": functools.partial(finds_anything, depth=3),
    "with 1,000 clusters": functools.partial(finds_anything, users=1000),
    "with sampling weights": with_weights,
    **{
        f"in `{figure}`": functools.partial(finds_anything, figure=figure)
        for figure in (
            "average_precision",
            "log_loss",
            "recall@fpr=0.05",
            "precision@threshold=0.4",
        )
    },
    "for one model against all rows": alone,
    "on flights": lambda seed: bool(names(search(on_flights(seed)[0]))),
    "on flights, with days as clusters": lambda seed: bool(
        names(search(on_flights(seed, True)[0]))
    ),
    "A fault of 1,000 rows is the first finding": planted,
    "and the only one": functools.partial(planted, is_only=True),
    "where 70% of its rows are positive, against 20%": functools.partial(planted, positives=0.7),
    "where 5% are": functools.partial(planted, positives=0.05),
    "with 3,000 clusters": functools.partial(planted, users=3000),
    "on flights, in one carrier and month": planted_in_flights,
    "A fault beside far better scores elsewhere is the first finding": beside_gains,
    "A fault in a range is the only finding": in_a_range,
    "A fault of the stated `detectable_loss` is found": at_the_stated_loss,
    "A slice whose scores only shifted is accused": shifted,
}

if __name__ == "__main__":
    print("| Case | Share of runs |\n|---|---|")
    for name, case in CASES.items():
        runs = RUNS // 4 if "flights" in name or "depth" in name else RUNS
        print(f"| {name} | {sum(map(case, range(runs))) / runs:.1%} of {runs} |", flush=True)
