"""Results print so that they cannot mislead, and convert in one call."""

import dataclasses
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastroc
from fastroc.core import display

Y = np.arange(200) % 2
S, T = (Y + 2 * np.random.default_rng(0).random((2, 200))) / 3
KEY = np.arange(200) // 50

RESULTS = {
    "roc": lambda roc: roc,
    "curve": fastroc.Roc.curve,
    "precision_recall_curve": fastroc.Roc.precision_recall_curve,
    "det_curve": fastroc.Roc.det_curve,
    "cost_curve": fastroc.Roc.cost_curve,
    "binormal": fastroc.Roc.binormal,
    "break_even": fastroc.Roc.break_even,
    "best_threshold": fastroc.Roc.best_threshold,
    "auc_interval": fastroc.Roc.auc_interval,
    "overview": fastroc.Roc.overview,
    "band": lambda roc: roc.band([0.5], resamples=100),
    "average_curves": lambda roc: fastroc.average_curves([roc, roc]),
    "sample_size": fastroc.sample_size,
    "drift": lambda roc: fastroc.drift(roc, T),
    "paired": lambda roc: fastroc.paired(Y, {"s": S, "t": T}),
    "auc_by_group": lambda roc: fastroc.auc_by_group(Y, S, KEY),
    "evaluate": lambda roc: fastroc.evaluate(Y, {"s": S, "t": T}, by=KEY),
    "gate": lambda roc: fastroc.evaluate(Y, S).gate(minimum={"auc": 0.99}),
}


@pytest.mark.parametrize("name", RESULTS)
def test_each_result_is_exported_prints_briefly_and_converts(name):
    result = RESULTS[name](fastroc.roc(Y, S))
    assert type(result) is getattr(fastroc, type(result).__name__)
    assert len(repr(result).splitlines()) <= 40
    assert " at 0x" not in repr(result)
    assert result._repr_html_().startswith("<table>")
    columns = result.to_arrow().column_names
    assert list(result.to_pandas().columns) == result.to_polars().columns == columns
    assert not [name for name in [*columns, *result.to_dict()] if name.startswith("_")]


def test_tables_are_plain_arrow_tables():
    roc, result = fastroc.roc(Y, S), fastroc.evaluate(Y, {"s": S, "t": T}, by=KEY)
    tables = roc.gains(), fastroc.compare(Y, {"s": S, "t": T}), result.table, result.gaps()
    assert set(map(type, tables)) == {pa.Table} == {fastroc.ResultTable}


def test_a_curve_is_a_tuple_and_makes_a_frame_of_points():
    curve = fastroc.roc(Y, S).curve()
    assert isinstance(curve, tuple)
    fpr, tpr, thresholds = curve
    assert (curve[0] is fpr is curve.fpr, curve[-1] is thresholds, len(curve)) == (True, True, 3)
    assert np.array_equal(curve[:2], [fpr, tpr])
    assert np.array(curve).shape == np.column_stack(curve).T.shape == (3, 201)
    for frame in curve.to_pandas(), curve.to_polars():
        assert (list(frame.columns), list(frame["tpr"])) == (
            ["fpr", "tpr", "thresholds"],
            list(tpr),
        )
    assert pickle.loads(pickle.dumps(curve)).to_dict() == curve.to_dict()


def test_an_estimate_works_as_its_value():
    found = fastroc.Estimate(0.75, 0.5, 0.9, 0.1, 0.95, "wilson")
    assert (float(found), f"{found:.1%}", round(found, 1), f"{found}") == (
        0.75,
        "75.0%",
        0.8,
        str(found),
    )
    assert (1 - found, found * 2, found - found, -found) == (0.25, 1.5, 0, -0.75)
    assert 0.7 < found <= 0.75 == found
    assert found != dataclasses.replace(found, low=0.6)
    assert np.mean([found, found]) == 0.75


def test_no_private_field_shows_in_a_confusion_table():
    table = fastroc.confusion(Y, S, 0.5, direction="lower")
    assert list(pd.DataFrame([table]).columns) == ["threshold", "strict", "tp", "fp", "tn", "fn"]
    assert pickle.loads(pickle.dumps(table)).rule == "score <= 0.5"


@given(st.floats(-2, 2), st.integers(0, 6))
def test_printed_figures_keep_off_the_ends_and_bounds_still_hold(value, decimals):
    shown, written = Decimal(display.figure(value, decimals)), Decimal(repr(value))
    assert abs(shown - written) <= Decimal(10) ** -decimals / 2
    if 0 < abs(value) < 1:
        assert 0 < abs(shown) < 1
    low, high = map(Decimal, display.outward(value, value, decimals))
    assert low <= written <= high


def test_known_figures():
    assert [display.figure(x) for x in (0, 0.000032, 0.8, 1)] == [
        "0.0000",
        "0.000032",
        "0.8000",
        "1.0000",
    ]
    assert display.interval(0.966032, 0.966032) == "0.9660 to 0.9661"
    assert display.interval(0.3, 0.3) == "0.3000 to 0.3000"


@pytest.mark.parametrize(
    "text",
    ["a|b", "*x*", "[a](b)", "<b>", "`x`", "@me", "#12", "a\\|", "&lt;", "_a_b", "http://a.b|"],
)
def test_markdown_shows_text_as_it_is(text):
    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").parse(display.markdown_table([["name"], [text]]))
    cell = [token for token in page if token.type == "inline"][-1]
    assert {child.type for child in cell.children} <= {"text", "code_inline"}
    assert "".join(child.content for child in cell.children).replace("\u2060", "") == text
