"""`Roc`, `Confusion` and `Estimate` as a notebook shows them."""

from xml.etree import ElementTree

import pytest

import fastroc

ODD = "<img src=x> & $5"


def shown(result):
    table = ElementTree.fromstring(result._repr_html_())
    assert {each.tag for each in table.iter()} == {"table", "caption", "tr", "th", "td"}
    return table.findtext("caption"), [
        [cell.text or "" for cell in row] for row in table.iter("tr")
    ]


@pytest.fixture(scope="module")
def roc():
    data = {"y": [ODD, ODD, "b", ODD, "b", "b"], ODD: [9, 7, 7, 4, 2, 1]}
    return fastroc.roc("y", ODD, data=data, pos_label=ODD)


def test_a_roc_shows_its_totals(roc):
    rows = [["", "positives", "negatives", "AUC"], ["", "3", "3", "0.833333"]]
    assert shown(roc) == (f"Roc of {ODD!r}", rows)


def test_a_confusion_table_is_labelled(roc):
    caption, rows = shown(roc.confusion(7))
    assert caption == "Predicted positive: score >= 7"
    assert rows[1:] == [
        [f"actual positive ({ODD})", "TP 2", "FN 1"],
        ["actual negative (b)", "FP 1", "TN 2"],
    ]


def test_an_estimate_shows_its_interval(roc):
    found = roc.auc_interval(0.9)
    caption, (_, row) = shown(found)
    assert "90%" in caption
    figures = [found.value, found.low, found.high, found.std_error]
    assert list(map(float, row[1:])) == pytest.approx(figures, abs=1e-4)
