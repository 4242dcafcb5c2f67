"""Labels, directions and tables as people have them. The files in data/inputs are made up."""

import shutil
from pathlib import Path

import narwhals as nw
import numpy as np
import pandas as pd
import pytest
from commands import run_fixture  # noqa: F401
from folders import INPUTS
from sklearn.metrics import roc_auc_score

import fastroc
from fastroc import InputError

WAYS = "two_ways.csv --label failed --score heat --score pressure"
MODELS = "model_tree.csv model_linear.csv model_boost.csv --file-per-model --on id"
JUDGED = "run.txt --join judged.txt --on 0 --on 2 --label join.3 --score 4 --no-header"
BLANKS = "blank_is_no.csv --label finding --score p --pos-label 1"
ANNOTATED = "annotated.tsv --label Truth --score PLAIN --missing drop"


@pytest.fixture
def run_there(run):
    shutil.copytree(INPUTS, ".", dirs_exist_ok=True)
    return run


@pytest.mark.parametrize(
    ("line", "aucs"),
    [
        (f"{WAYS} --direction pressure=lower", [0.917318, 0.860026]),
        (f"{WAYS} --direction lower --direction heat=higher", [0.917318, 0.860026]),
        ("ranked_classes.jsonl --label y --score result[label=SPAM].score", [0.9375]),
        (f"{MODELS} --label y --score prob", [0.915039, 0.770508, 0.754883]),
        (f"{BLANKS} --one-vs-rest --missing-label 0", [0.697917]),
        (f"{JUDGED} --pos-label 1 --pos-label 2 --missing-label 0", [0.9375]),
        ("lines_pred.txt --join lines_data.txt --on # --label join.0 --score 0", [0.864583]),
        ("list_in_cell.csv --label y --score probabilities[1]", [0.833333]),
        ("percent_de.csv --label y --pos-label WAHR --score p", [0.958333]),
        (f"{ANNOTATED} --missing-as -", [0.842857]),
    ],
)
def test_the_right_answers(run_there, line, aucs):
    found = [score["auc"] for score in run_there(f"eval {line} --json").json["scores"]]
    assert found == pytest.approx(aucs, abs=1e-6)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("eval two_faults.csv --label leak --label crack --score p_leak", "give it once"),
        (f"compare {WAYS} --direction higher --direction lower", "pressure=lower"),
        (f"compare {WAYS} --direction presure=lower", "names 'presure'"),
        ("eval ranked_classes.jsonl --label y --score result", "result[label=VALUE].score"),
        (f"eval {ANNOTATED}", "--missing-as -"),
        ("eval plants.csv --label truth --score .pred_moss --pos-label moss", "--one-vs-rest"),
        ("eval no_outcome.profile --label PHENO --score SCORE", "only one class"),
        ("eval two_ways.csv --label heat --score failed", "swapped"),
    ],
)
def test_the_right_remedies(run_there, line, words):
    found = run_there(line)
    assert found.status == 2
    assert words in found.err


def test_the_predicted_class_score_gets_a_hint(run_there):
    found = run_there("eval winner_score.csv --label actual --score prediction_score")
    assert "predicted class" in found.err


def test_every_command_takes_a_file_for_each_model(run_there):
    rows = f"{MODELS} --label y --score prob"
    assert "model_boost" in run_there(f"compare {rows}").out
    assert run_there(f"gate {rows} --baseline model_tree").status == 1
    assert run_there(f"report {rows} -o report.html").status == 0


def test_names_win_over_positions():
    auc = fastroc.roc_auc("truth", 1, data=INPUTS / "class_columns.csv")
    assert auc == pytest.approx(0.880208, abs=1e-6)
    plants = {"y_true": "truth", "y_score": [".pred_*"], "data": INPUTS / "plants.csv"}
    with pytest.raises(InputError, match="another order"):
        fastroc.multiclass_auc(**plants, classes=["reed", "moss", "fern"])
    auc = fastroc.multiclass_auc(**plants, classes=["fern", "moss", "reed"])
    assert auc == pytest.approx(0.89352, abs=1e-5)
    truth, scores = (pd.read_csv(INPUTS / f"tasks_{x}.csv") for x in ("truth", "scores"))
    with pytest.raises(InputError, match="same order"):
        fastroc.roc_aucs(truth, scores)
    aucs = fastroc.roc_aucs(truth, scores.iloc[:, ::-1])
    assert sorted(aucs) == pytest.approx([0.869792, 0.895833], abs=1e-6)


def test_indexes_and_dimensions_must_agree():
    import xarray as xr

    y, s = pd.Series([0, 1, 1, 0]), pd.Series([0.1, 0.9, 0.8, 0.2], index=[3, 2, 1, 0])
    with pytest.raises(InputError, match="indexes"):
        fastroc.roc_auc(*(nw.from_native(each, series_only=True) for each in (y, s)))
    with pytest.raises(InputError, match="indexes"):
        fastroc.roc_aucs(pd.DataFrame({"a": y, "b": y}), pd.DataFrame({"a": s, "b": s}))
    mask = xr.DataArray([[0, 1], [0, 0]], dims=("x", "y"))
    assert fastroc.roc_auc(mask, mask / 2, average="micro") == 1
    with pytest.raises(InputError, match="dimensions"):
        fastroc.roc_auc(mask, mask.T / 2, average="micro")
    assert fastroc.roc_auc(xr.DataArray(y.to_numpy()), xr.DataArray(s.to_numpy())) == 1
    with pytest.raises(InputError, match="coordinates"):
        fastroc.roc_auc(xr.DataArray(y), xr.DataArray(s))


def test_an_uncertain_label_is_no_negative():
    labels, scores = [[1, 1], [0, -1], [1, 1], [0, -1]], np.arange(8.0).reshape(4, 2)
    with pytest.raises(InputError, match="ignore_label=-1"):
        fastroc.roc_aucs(labels, scores)
    labels[0][1] = 0
    assert fastroc.roc_aucs(labels, scores, ignore_label=-1).tolist() == [0.25, 1]


@pytest.fixture(params=[300, 300_000])
def graded(request):
    random = np.random.default_rng(0)
    grade = random.choice([-100, 0, 1, 2, 3, np.nan], request.param)
    score = np.nan_to_num(grade).clip(0) % 3 + random.normal(size=len(grade))
    score[grade == -100] = np.nan
    return pd.DataFrame({"grade": grade, "s": score, "t": -score})


def test_labels_are_filled_in_ignored_and_gathered_by_every_call(graded, tmp_path):
    how = {"pos_label": [2, 1], "one_vs_rest": True, "ignore_label": -100, "missing_label": 0}
    kept = graded[graded.grade != -100]
    y = kept.grade.isin([1, 2])
    auc = pytest.approx(roc_auc_score(y, kept.s))
    graded.to_csv(tmp_path / "rows.csv")
    for data in graded, tmp_path / "rows.csv":
        assert fastroc.roc_auc("grade", "s", data=data, **how) == auc
        roc = fastroc.roc("grade", "s", data=data, **how)
        assert (roc.classes, roc.dropped) == (("not 1 or 2", "1 or 2"), len(graded) - len(kept))
        both = {"data": data, "direction": {"t": "lower"}, **how}
        assert fastroc.roc_aucs("grade", ["s", "t"], **both).tolist() == [auc] * 2
        result = fastroc.evaluate("grade", ["s", "t"], figures="auc", baseline="t", **both)
        assert result.table["value"].to_pylist() == [auc] * 2
        assert result.gate().passed
        assert fastroc.confusion("grade", "t", -1, **both).tp == (kept.s[y] >= 1).sum()
    accumulator = fastroc.Accumulator(**how)
    for half in graded[::2], graded[1::2]:
        accumulator.update(half.grade.to_numpy().copy(), half.s.to_numpy().copy())
    assert accumulator.result().auc() == auc
    roc.save(tmp_path / "saved.roc")
    assert fastroc.load(tmp_path / "saved.roc", pos_label=["1", "2"]).classes == roc.classes


def test_a_misspelt_positive_label_is_named():
    with pytest.warns(fastroc.UnmatchedValueWarning, match="include 'chargebak', but no row"):
        fastroc.roc(
            ["ok", "fraud", "chargeback"],
            [1, 2, 3],
            pos_label=["fraud", "chargebak"],
            one_vs_rest=True,
        )


def test_a_positive_label_in_another_letter_case_is_no_negative():
    with pytest.raises(InputError, match="'Spam' is so like"):
        fastroc.roc(["spam", "ham", "Spam"], [3, 1, 2], pos_label="spam", one_vs_rest=True)


def test_an_ignored_class_leaves_the_others_alone():
    scores = np.array([[0.9, 0.1], [0.2, 0.8], [0.0, 1.0], [0.6, 0.4]])
    assert fastroc.multiclass_auc([1, 2, 0, 1], scores, classes=[1, 2], ignore_label=0) == 1
    assert fastroc.roc_aucs([1, 2, 0, 1], scores, pos_label=1, ignore_label=0).tolist() == [1, 0]


def test_tables_are_paired_by_row_number(graded, tmp_path):
    rows = graded.dropna().assign(y=lambda rows: rows.grade == 2)
    rows[["y"]].to_csv(tmp_path / "labels.csv", index=False)
    how = {"join": tmp_path / "labels.csv", "on": "#", "memory": "8MiB"}
    auc = fastroc.roc_auc("y", "s", data=rows[["s"]], **how)
    assert auc == pytest.approx(roc_auc_score(rows.y, rows.s))
    with pytest.raises(InputError, match=f"{len(rows) - 1:,} rows and .* has {len(rows):,}"):
        fastroc.roc_auc("y", "s", data=rows[["s"]][1:], **how)


def test_the_files_of_models_are_matched_and_checked(graded, tmp_path):
    rows = graded.dropna()[:12_000].assign(y=lambda rows: (rows.grade == 2) * 1)
    rows = rows.rename_axis("id").reset_index()
    old, new = tmp_path / "old.parquet", tmp_path / "new.csv"
    rows[["id", "y", "s", "grade"]].to_parquet(old)
    other = rows[["id", "y"]].assign(s=rows.t)[::-1]
    how = {"data": fastroc.model_files([new, old], on="id"), "memory": "8MiB"}
    auc = roc_auc_score(rows.y, rows.s)
    other.to_csv(new)
    assert fastroc.roc_aucs("y", "s", **how).tolist() == pytest.approx([1 - auc, auc])
    with pytest.raises(InputError, match="several scores"):
        fastroc.roc_auc("y", "s", **how)
    other[5:].to_csv(new)
    with pytest.raises(InputError, match="'new:s' is null"):
        fastroc.rocs("y", "s", **how)
    result = fastroc.evaluate("y", "s", each="grade", baseline="old", missing="drop", **how)
    assert (result.unscored, result.slices) == ({"new": 5}, 5)
    other.assign(y=other.y.where(other.id != other.id.max(), 1 - other.y)).to_csv(new)
    with pytest.raises(InputError, match="in an earlier file"):
        fastroc.rocs("y", "s", **how)


def test_a_list_in_a_cell_may_have_spaces(tmp_path):
    (path := tmp_path / "rows.csv").write_text(
        "A title,by me\ny,p\n,\n1,[0.2  0.8 ]\n0,[ 9e-1 0.1]\n0,\n"
    )
    assert fastroc.roc("y", "p[-1]", data=path, missing="drop").auc() == 1
    path.write_text("y,p\n1,\n0,\n")
    with pytest.raises(InputError, match="is null"):
        fastroc.roc("y", "p[1]", data=path)


def test_an_accumulator_takes_single_values():
    accumulator = fastroc.Accumulator()
    for label, score in (0, 0.1), (np.array(1), np.array(0.7)), (np.int8(0), np.float32(0.9)):
        accumulator.update(label, score)
    assert accumulator.result().auc() == 0.5


@pytest.mark.parametrize("blank", ['""', "", " "])
def test_a_blank_cell_keeps_its_row_number(tmp_path, blank):
    (labels := tmp_path / "y.csv").write_text(f"y\n1\n{blank}\n0\n1\n0\n1\n\n")
    (scores := tmp_path / "s.csv").write_text("s,t\n.9,1\n.5,1\n.1,1\n.8,1\n\n.2,1\n,\n")
    how = {"data": scores, "join": labels, "on": "#", "missing": "drop"}
    roc = fastroc.roc("y", "s", **how)
    assert (roc.auc(), roc.rows, roc.dropped) == (1, 4, 2)
    assert fastroc.roc("y", "s", missing_label=0, **how).negatives == 3


def test_text_labels_are_mended_as_cells_of_a_file_are():
    how = {"pos_label": "a", "one_vs_rest": True, "ignore_label": -100, "missing_label": "a"}
    roc = fastroc.roc(["a", "b", "", "-100"], [0.8, 0.1, 0.9, 1.0], **how)
    assert (roc.auc(), roc.positives, roc.dropped) == (1, 2, 1)
    assert fastroc.roc_auc(["1", "2", "3"], [3, 1, 2], pos_label=1, one_vs_rest=True) == 1


@pytest.mark.parametrize("cells", [("[0,2 0,8]", "[0,9 0,1]"), ("[0.2,0.8]", "[0.9,0.1]")])
def test_a_list_may_have_decimal_commas(tmp_path, cells):
    (path := tmp_path / "rows.csv").write_text("y;p\n1;{}\n0;{}\n".format(*cells))
    assert fastroc.confusion("y", "p[1]", 0.5, data=path).accuracy == 1


@pytest.mark.parametrize(
    ("classes", "columns"),
    [
        (["A+", "A", "A-"], ["p_A+", "p_A", "p_A-"]),
        (["cat", "dog", "owl"], ["pcat", "pdog", "powl"]),
        (["negative", "neutral", "positive"], ["neg", "neu", "pos"]),
        ([-1, 0, 1], ["prob_-1", "prob_0", "prob_1"]),
    ],
)
def test_class_columns_in_another_order_are_refused(classes, columns):
    scores = pd.DataFrame(np.eye(3), columns=columns)
    assert fastroc.multiclass_auc(classes, scores, classes=classes) == 1
    with pytest.raises(InputError, match="another order"):
        fastroc.multiclass_auc(classes, scores.iloc[:, ::-1], classes=classes)


def test_tasks_may_be_patterns():
    data = {"y_a": [0, 1], "y_b": [1, 0], "p_a": [1, 2], "p_b": [1, 2]}
    assert fastroc.roc_aucs(["y_*"], ["p_*"], data=data).tolist() == [1, 0]


@pytest.mark.parametrize("on", ["id", "#"])
def test_the_labels_of_several_models_may_be_joined(run, on):
    Path("labels.csv").write_text("id,y\na,0\nb,1\nc,1\n")
    Path("new.csv").write_text("id,p\na,0.1\nb,0.9\nc,0.8\n")
    Path("old.csv").write_text("id,p\na,0.3\nb,0.9\nc,0.2\n")
    line = f"eval new.csv old.csv --file-per-model --join labels.csv --on {on} --label y --score p"
    assert [score["auc"] for score in run(f"{line} --json --save x.roc").json["scores"]] == [1, 0.5]
    assert run("gate x.new.roc x.old.roc --baseline old").status == 0
    Path("old.csv").write_text("id,p\na,0.3\nb,0.9\n")
    assert run(line).status == 2
