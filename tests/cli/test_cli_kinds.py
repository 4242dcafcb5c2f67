"""Classes, tasks, queries and money on the command line give what the library gives."""

import numpy as np
import pandas as pd
import pytest
from commands import run_fixture  # noqa: F401

import fastroc

ANIMALS = ["cat", "dog", "owl"]
MATRICES = {"new": "new_*", "old": "old_*"}
MODELS = "--score new=new_* --score old=old_*"
WAYS = {
    "classes": (
        f"--label animal --classes cat,dog,owl {MODELS} --averages micro "
        "--figure f1 --figure accuracy",
        {
            "y_true": "animal",
            "scores": MATRICES,
            "classes": ANIMALS,
            "averages": "micro",
            "figures": ["f1", "accuracy"],
        },
    ),
    "tasks by pattern": (
        f"--label is_* {MODELS} --figure auc",
        {"y_true": "is_*", "scores": MATRICES, "figures": "auc"},
    ),
    "tasks by name": (
        "--task is_cat --task is_dog --score new=new_cat,new_dog --score old=old_cat,old_dog "
        "--figure auc",
        {
            "y_true": ["is_cat", "is_dog"],
            "scores": {m: [f"{m}_cat", f"{m}_dog"] for m in MATRICES},
            "figures": "auc",
        },
    ),
    "queries": (
        "--label is_cat --score new --score old --query user",
        {"y_true": "is_cat", "scores": ["new", "old"], "query": "user"},
    ),
    "money": (
        "--label is_cat --score new --score old --value amount --cost-fp 5 --cost-fn amount "
        "--thresholds new=1.4 --thresholds old=0.5 "
        "--figure value_recall@flagged=0.1 --figure cost@threshold",
        {
            **{
                "y_true": "is_cat",
                "scores": ["new", "old"],
                "value": "amount",
                "cost_fp": 5,
                "cost_fn": "amount",
            },
            "thresholds": {"new": 1.4, "old": 0.5},
            "figures": ["value_recall@flagged=0.1", "cost@threshold"],
        },
    ),
}


@pytest.fixture(autouse=True)
def rows(run):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"animal": random.choice(ANIMALS, 600), "user": random.integers(0, 60, 600)}
    )
    for animal in ANIMALS:
        frame[f"is_{animal}"] = frame["animal"] == animal
        for model, skill in ("new", 3), ("old", 1):
            frame[f"{model}_{animal}"] = skill * frame[f"is_{animal}"] + random.standard_normal(600)
    more = {"new": frame["new_cat"], "old": frame["old_cat"], "amount": random.exponential(9, 600)}
    frame.assign(half=frame["user"] % 2, guess=np.sort(frame["animal"]), **more).to_csv(
        "rows.csv", index=False
    )


@pytest.mark.parametrize("way", WAYS)
def test_eval_compare_and_gate(run, way):
    flags, given = WAYS[way]
    expected = fastroc.evaluate(**given, data="rows.csv", each="half", baseline="old")
    for command in "eval", "compare", "gate":
        line = f"{command} rows.csv {flags} --each half --baseline old"
        document, text = run(f"{line} --json").json, run(line)
        assert document["table"] == expected.table.to_pylist()
        assert document["differences"] == expected.differences.to_pylist()
        assert (text.status, "macro" in text.out) == (0, bool(expected.targets))
    assert run(f"gate rows.csv {flags} --baseline new").status == 1


def test_confusion(run):
    expected = fastroc.confusion_table("animal", "guess", data="rows.csv")
    assert (
        run("confusion rows.csv --label animal --predicted guess --json").json["matrix"]
        == expected.matrix.tolist()
    )
    ran = run(
        "confusion rows.csv --label animal --score new_* --classes cat,dog,owl --plot table.svg"
    )
    of_scores = fastroc.confusion_table("animal", "new_*", ANIMALS, data="rows.csv")
    assert f"accuracy of {of_scores.accuracy:.4f}" in ran.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"--label animal --classes cat,dog {MODELS}", "2 classes, but 'new' has 3"),
        (f"--label animal --classes cat,dog,owl {MODELS} --save out.roc", "one binary label"),
        ("--label is_cat --score new --figure mrr", "--query"),
        ("--label is_cat --score new --thresholds 0.5", "new=0.4"),
    ],
)
def test_what_does_not_fit_is_refused(run, flags, message):
    ran = run(f"eval rows.csv {flags}")
    assert (ran.status, message in ran.err) == (2, True)
