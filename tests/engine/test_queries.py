"""Figures of each query's list, against the mean over every order of its ties."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jackknife import rows_by
from sklearn import metrics
from small_parts import on_route

import fastroc
from fastroc import InputError

pytestmark = pytest.mark.kernels

FIGURES = ["ndcg", "ndcg@top=2", "mrr", "mrr@top=2", "map", "precision@top=2", "recall@top=2"]


def of_one_order(grades):
    """The figures of a list that has a positive."""
    hits, places = grades > 0, np.arange(1, len(grades) + 1)
    gains, best = (each / np.log2(places + 1) for each in (grades, np.sort(grades)[::-1]))
    first = 1 / places[hits][0]
    ndcg = [gains[:top].sum() / best[:top].sum() for top in (None, 2)]
    precisions = (hits.cumsum() / places)[hits].mean()
    return [
        *ndcg,
        first,
        first * (first >= 0.5),
        precisions,
        hits[:2].sum() / 2,
        hits[:2].sum() / hits.sum(),
    ]


def of_query(grades, scores):
    if not grades.any():
        return [np.nan] * 5 + [0, np.nan]
    orders = (np.lexsort((ties, -scores)) for ties in itertools.permutations(range(len(grades))))
    return np.mean([of_one_order(grades[order]) for order in orders], axis=0)


rows = st.tuples(st.sampled_from([0, 0, 1, 3]), st.integers(0, 2))


@settings(max_examples=25)
@given(
    st.lists(st.lists(rows, min_size=1, max_size=4), min_size=1, max_size=14),
    st.randoms(),
    st.booleans(),
)
def test_values_are_the_mean_over_the_orders_of_ties(queries, random, is_dealt):
    expected = np.ma.masked_invalid([of_query(*np.array(query).T) for query in queries]).mean(
        axis=0
    )
    flat = [(*row, number) for number, query in enumerate(queries) for row in query]
    if random.random() < 0.5:
        random.shuffle(flat)
    grades, scores, users = np.array(flat).T
    with on_route("dealt" if is_dealt else "whole"):
        found = fastroc.evaluate(grades, scores, query=users, figures=FIGURES).table["value"]
    np.testing.assert_allclose(found.to_numpy(), expected.filled(np.nan), 1e-12)


def lists(users=60, seed=0):
    random = np.random.default_rng(seed)
    user = random.permutation(np.arange(users).repeat(random.integers(2, 9, users)))
    grade = random.integers(0, 4, len(user)) * (random.random(len(user)) < 0.5)
    new, old = (grade + 2 * random.standard_normal((2, len(user)))).round()
    return {"y": grade, "new": new, "old": old, "user": user, "team": user // 3, "half": user % 2}


@pytest.mark.parametrize("cluster", [None, "team"])
@pytest.mark.parametrize("route", ["whole", "dealt", "held"])
def test_errors_are_those_of_a_mean_over_the_queries(route, cluster):
    data = lists()
    with on_route(route):
        result = fastroc.evaluate(
            "y",
            ["new", "old"],
            data=data,
            query="user",
            cluster=cluster,
            by="half",
            figures=["auc", "ndcg@top=3", "group_auc"],
        )
    table, differences = (
        rows_by(t, "slice", "model", "figure") for t in (result.table, result.differences)
    )
    of_user = {
        "ndcg@top=3": lambda y, s: (metrics.ndcg_score([y], [s], k=3), 1.0 * y.any()),
        "group_auc": lambda y, s: (
            (metrics.roc_auc_score(y > 0, s), len(y)) if y.any() and not y.all() else (0, 0)
        ),
    }
    for figure, value_and_weight in of_user.items():
        (new, weights), (old, _) = (
            np.array(
                [
                    value_and_weight(*(data[c][data["user"] == u] for c in ("y", m)))
                    for u in range(60)
                ]
            ).T
            for m in ("new", "old")
        )
        for name, users in ("all", np.arange(60)), ("half=1", np.arange(1, 60, 2)):
            for records, column, values in (
                (table, "value", new),
                (differences, "difference", new - old),
            ):
                mean, row = (
                    np.average(values[users], weights=weights[users]),
                    records[name, "new", figure],
                )
                terms = (weights * (values - mean))[users] / weights[users].sum()
                units = users // 3 if cluster else users
                sums, count = np.bincount(units, terms), len(set(units[weights[users] > 0]))
                assert row[column] == pytest.approx(mean)
                assert row["std_error"] == pytest.approx(np.sqrt(sums @ sums * count / (count - 1)))
    pooled = fastroc.evaluate(
        data["y"] > 0, data["new"], cluster=data[cluster or "user"], figures="auc"
    )
    assert table["all", "new", "auc"] == pytest.approx(
        pooled.table.to_pylist()[0] | {"model": "new", "half": None}
    )


def test_group_auc_is_that_of_auc_by_group_with_weights_too():
    data = lists() | {"w": np.random.default_rng(0).random(len(lists()["y"]))}
    given = {"sample_weight": data["w"], "weight_kind": "sampling"}
    found = fastroc.evaluate(
        data["y"], data["new"], query=data["user"], figures="group_auc", **given
    )
    expected = fastroc.auc_by_group(data["y"] > 0, data["new"], data["user"], **given).mean()
    assert found.table["value"].to_pylist() == pytest.approx([expected])


def test_a_gate_sees_lists_get_worse_while_the_pooled_auc_rises():
    random = np.random.default_rng(0)
    user = np.arange(1000).repeat(20)
    keen, liking = 2 * random.standard_normal(1000)[user], random.standard_normal(len(user))
    clicked = keen + liking + random.logistic(size=len(user)) > 1
    scores = {"new": keen + liking + random.standard_normal(len(user)), "old": liking}
    result = fastroc.evaluate(
        clicked, scores, query=user, baseline="old", figures=["auc", "group_auc", "ndcg@top=10"]
    )
    assert set(result.gate(margin=0.005).failures["figure"].to_pylist()) == {
        "group_auc",
        "ndcg@top=10",
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"query": None, "y_true": "half"}, "name their key with query="),
        ({"cluster": "new"}, "must hold whole queries"),
        ({"sample_weight": "y", "y_true": "half", "weight_kind": "sampling"}, "different weights"),
        (
            {
                "y_true": ["no", "yes"] * 150,
                "scores": np.arange(300),
                "query": np.ones(300),
                "data": None,
            },
            "pos_label",
        ),
        ({"figures": "ndcg@top=0.5"}, "whole number"),
    ],
)
def test_what_does_not_fit_is_refused(change, message):
    given = {"y_true": "y", "scores": "old", "data": lists(), "query": "user", "figures": "mrr"}
    with pytest.raises(InputError, match=message):
        fastroc.evaluate(**given | change)


def test_a_key_of_single_rows_is_refused_and_a_ranking_needs_no_auc():
    data = lists()
    with pytest.raises(InputError, match="just one row"):
        fastroc.evaluate(data["y"], data["new"], query=np.arange(len(data["y"])))
    assert len(fastroc.evaluate("y", ["new", "old"], data=data, query="user").ranking()) == 2
