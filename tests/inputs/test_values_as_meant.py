"""Values that are not what they seem, and names that could be taken for others."""

import datetime
import json
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastroc
from fastroc import InputError

Y, S = [0, 1, 0, 1], [0.1, 0.8, 0.7, 0.3]


def slices(data, **keywords):
    return fastroc.evaluate("y", "s", data=data, figures="auc", **keywords).to_dict()["slice"][1:]


def workbook(path, last_row, **value):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", "s", "unused"])
        for number, row in enumerate(zip(Y[:3], S[:3], ["=1+1"] * 3, strict=True), 1):
            sheet.set_row(number, 20)
            sheet.write_row(number, 0, row)
        sheet.write(4, 0, 1)
        sheet.write(4, 1, last_row, None, *value.values())
    return path


def test_a_formula_counts_only_with_a_saved_result(tmp_path):
    openpyxl, path = pytest.importorskip("openpyxl"), tmp_path / "rows.xlsx"
    assert fastroc.roc_auc("y", "s", data=workbook(path, 0.3)) == 0.75
    assert fastroc.roc_auc("y", "s", data=workbook(path, "=3/10", value=0.3)) == 0.75
    with pytest.raises(InputError, match="row 5: column 's' holds a formula"):
        fastroc.roc_auc("y", "s", data=workbook(path, "=3/10"))
    book = openpyxl.Workbook()
    for row in ("y", "s"), (0, 0.1), (1, 0.2), ("=A2", "=B3"):
        book.active.append(row)
    book.save(path)
    with pytest.raises(InputError, match=r"row 4: .* holds a formula"):
        fastroc.roc_auc("y", "s", data=path, missing="drop")


def test_a_huge_cell_is_refused(tmp_path):
    pytest.importorskip("openpyxl")
    cell = b'<c r="C2" t="inlineStr"><is><t>%s</t></is></c><c r="C2"' % (b"x" * 20_000_000)
    with (
        zipfile.ZipFile(workbook(tmp_path / "plain.xlsx", 0.3)) as plain,
        zipfile.ZipFile(tmp_path / "huge.xlsx", "w", zipfile.ZIP_DEFLATED) as huge,
    ):
        for name in plain.namelist():
            huge.writestr(name, plain.read(name).replace(b'<c r="C2"', cell))
    with pytest.raises(InputError, match="a row past the limit"):
        fastroc.roc_auc("y", "s", data=tmp_path / "huge.xlsx", memory="512MiB")


@pytest.mark.parametrize("period", ["hour", "day", "week", "month", "year"])
def test_a_year_or_a_month_means_all_of_it(period):
    times = ["2024-01-01T00:10", "2024-01-31T12:00", "2024-12-31T23:00", "2025-01-01T00:00"]
    data, key = {"y": Y, "s": S, "t": times}, f"t:{period}"
    for wanted, rows in ("2024", 3), (2024, 3), ("2024-01", 2), (["2024", "2025"], 4):
        assert fastroc.roc("y", "s", data=data, where={key: wanted}).rows == rows
    with pytest.raises(InputError, match="mixes months and years"):
        fastroc.roc("y", "s", data=data, where={key: ["2024", "2025-01"]})


@pytest.mark.parametrize("kind", ["float32", "float16"])
def test_narrow_scores_do_not_drift_from_their_own_text(tmp_path, kind):
    scores = np.random.default_rng(0).integers(1, 10, 2000) / 10
    frame = pd.DataFrame({"s": scores.astype(kind), "k": scores > 0.5})
    frame.assign(s=scores + np.arange(2000) % 2 * 1e-12).to_csv(tmp_path / "rows.csv")
    for sides in (frame, tmp_path / "rows.csv"), (tmp_path / "rows.csv", frame):
        drift = fastroc.drift(*sides, score="s")
        assert (drift.psi, drift.ks, drift.reference_rows, drift.current_rows) == (0, 0, 2000, 2000)


def test_spellings_of_one_key_are_one_slice(tmp_path):
    (tmp_path / "a.csv").write_text("y,s,k\n0,0.1,1\n1,0.2,2\n")
    (tmp_path / "b.csv").write_text("y,s,k\n0,0.3,1.0\n1,0.4,2.0\n1,0.5,\n")
    assert slices(tmp_path, by="k") == ["k=1", "k=2", "k=(missing)"]
    (tmp_path / "c.csv").write_text("y,s,k\n0,0.1,007\n1,0.2,1.10\n1,0.2,1.1\n")
    assert {"k=007", "k=1.10", "k=1.1"} < set(slices(tmp_path, by="k"))
    forms = ["Z\u00fcrich", "Zu\u0308rich", None, "Bern"] * 500
    for key in forms, pd.Categorical(forms):
        data = {"y": Y * 500, "s": S * 500, "k": key}
        assert slices(data, by="k") == ["k=Bern", "k=Z\u00fcrich", "k=(missing)"]
        assert fastroc.roc("y", "s", data=data, where={"k": forms[1]}).rows == 1000


def test_summer_time_goes_on_after_2037():
    times = pd.to_datetime(["2040-06-30T22:30Z", "2040-07-01T12:00Z"] * 2)
    data = {"y": Y, "s": S, "t": pa.array(times).cast(pa.timestamp("s", "Europe/Berlin"))}
    assert slices(data, by="t:day") == ["t:day=2040-07-01"]


def test_the_best_table_keeps_what_it_was_chosen_by():
    roc = fastroc.roc([*Y, 0], [*S, 0.2])
    best = roc.best_threshold("cost", cost_fn=3, prevalence=0.01)
    assert best.cost == pytest.approx(0.99 * best.fpr + 3 * 0.01 * best.fnr)
    best = roc.best_threshold("f", beta=2)
    assert best.measure("f") == roc.confusion(best.threshold).measure("f", beta=2) != best.f1


def test_equal_files_are_refused_whatever_their_names(tmp_path):
    text = "y,s\n" + "0,0.25\n1,0.75\n" * 200
    for name in "latest.csv", "2024-05-01.csv":
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"2024-05-01\.csv is a copy of .*latest\.csv"):
        fastroc.roc("y", "s", data=tmp_path)
    (tmp_path / "latest.csv").write_text(text[:-2] + "6\n")
    assert fastroc.roc("y", "s", data=tmp_path).rows == 800


def test_a_very_long_key_is_refused(tmp_path):
    keys = pa.array([str(number) * 30_000 for number in range(4)]).dictionary_encode()
    table = pa.table({"y": Y, "s": S, "k": keys}).take(np.arange(200_000) % 4)
    pq.write_table(table, tmp_path / "rows.parquet", store_schema=False)
    with pytest.raises(InputError, match="key of 30,000 bytes"):
        fastroc.auc_by_group("y", "s", "k", data=tmp_path / "rows.parquet", memory="64MiB")


def test_slices_have_short_names_that_never_repeat():
    data = {"y": Y, "s": S, "age": [9, 9, 20, 20], "a": ["x, b=y", "x"] * 2, "b": ["y"] * 4}
    assert slices(data, by="age:18,30") == ["age=under 18", "age=18 to under 30"]
    names = slices(data, each=["age:18", "age:18,30", "a", ["a", "b"]])
    assert len(set(names)) == len(names) == 8
    assert len(set(slices(data, each={"k": ["a=b"] * 4, "k=a": ["b"] * 4}))) == 2


def test_results_go_into_json_and_svg(tmp_path):
    data = {"y": Y, "s": S, "day": [datetime.date(2024, 5, 1)] * 4}
    result = fastroc.evaluate("y", "s", data=data, by="day", figures="auc")
    assert json.loads(json.dumps(result.to_dict()))["day"] == [None, "2024-05-01"]
    assert "2024-05-01" in json.dumps(fastroc.drift(data, data, score="s", by="day").to_dict())
    result = fastroc.evaluate("y", {"a\x1b[0m": "s", "b": "y2"}, data=data | {"y2": Y}, by="day")
    for ax in fastroc.plot({"a\x1b[0m": fastroc.roc(Y, S)}), result.plot():
        ax.figure.savefig(tmp_path / "picture.svg")
        assert ElementTree.parse(tmp_path / "picture.svg").getroot().tag.endswith("svg")


def test_merges_into_one_total_take_turns(tmp_path):
    for number, name in enumerate(["total", "a", "b", "c"]):
        fastroc.roc(Y, np.add(S, number)).save(tmp_path / f"{name}.roc")
    merge = [sys.executable, "-m", "fastroc", "merge", "total.roc", "-o", "total.roc"]
    started = [subprocess.Popen([*merge, f"{name}.roc"], cwd=tmp_path) for name in "abc"]
    assert [each.wait() for each in started] == [0, 0, 0]
    assert fastroc.load(tmp_path / "total.roc").rows == 16
