"""No saved summary is counted twice, and no two models are pooled."""

import copy
import shutil
from pathlib import Path

import numpy as np
import pytest
from commands import run_fixture, write  # noqa: F401
from folders import DATA

import fastroc
from fastroc.summary import storage
from fastroc.summary.origins import Origins


def shard():
    return fastroc.roc([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.8])


def test_a_retried_merge_is_refused_and_keeps_the_total(run):
    shard().save("total.roc")
    shard().save("day.roc")
    line = "merge total.roc day.roc --output total.roc"
    assert run(line).status == 0
    before, again = Path("total.roc").read_bytes(), run(line)
    assert again.status == 2
    assert "total.roc already holds day.roc" in again.err
    assert (Path("total.roc").read_bytes(), fastroc.load("total.roc").rows) == (before, 8)


def test_a_total_inside_its_own_folder_does_not_double(run):
    Path("days").mkdir()
    for day in "ab":
        shard().save(f"days/{day}.roc")
    assert [run("merge days --output days/total.roc").status for _ in range(2)] == [0, 2]
    with pytest.raises(fastroc.InputError, match="already holds"):
        fastroc.load("days")
    assert fastroc.load("days/total.roc").rows == 8


def test_a_job_that_is_run_again_from_its_start_is_refused(run):
    shard_line, merge_line = "eval day.csv --label y --score s --save", "merge total.roc day.roc"
    write("day.csv", "y,s\n0,1\n1,2\n")
    run(f"{shard_line} total.roc")
    for status in 0, 2:
        run(f"{shard_line} day.roc")
        assert run(f"{merge_line} -o total.roc").status == status
    write("next.csv", "y,s\n0,1\n1,2\n")
    run("eval next.csv --label y --score s --save day.roc")
    assert run(f"{merge_line} -o total.roc --json").json["rows"] == 6


def test_copies_of_every_kind_are_refused(tmp_path):
    roc, file = shard(), tmp_path / "a.roc"
    roc.save(file)
    shutil.copy(file, tmp_path / "copied")
    roc.save(tmp_path / "saved twice")
    fastroc.load(file).save(tmp_path / "loaded and saved")
    fastroc.merge([fastroc.merge([fastroc.load(file), shard()]), shard()]).save(tmp_path / "total")
    for other in set(tmp_path.iterdir()) - {file}:
        with pytest.raises(fastroc.InputError, match="count rows twice"):
            fastroc.load([file, other])
        with pytest.raises(fastroc.InputError, match="count rows twice"):
            fastroc.merge(map(fastroc.load, [other, file]))


def test_totals_that_overlap_are_refused(tmp_path):
    a, b, c = (tmp_path / name for name in "abc")
    for file in a, b, c:
        shard().save(file)
    assert fastroc.load(tmp_path).rows == 12
    with pytest.raises(fastroc.InputError, match="some of the same rows"):
        fastroc.merge([fastroc.load([a, b]), fastroc.load([b, c])])


def test_an_accumulators_results_overlap_but_those_of_its_empty_copies_do_not():
    accumulator = fastroc.Accumulator()
    accumulator.result()
    twin = copy.deepcopy(accumulator)
    for each in accumulator, twin:
        each.update([0, 1], [1, 2])
    early = accumulator.result()
    accumulator.update([0, 1], [3, 4])
    assert fastroc.merge([accumulator.result(), twin.result()]).rows == 6
    with pytest.raises(fastroc.InputError, match="count rows twice"):
        fastroc.merge([early, accumulator.result()])


def test_version_1_files_are_not_merged_twice(run):
    # So few scores may well be equal in two shards, but not as many as the other file has.
    for name in "total.roc", "day.roc":
        shutil.copy(DATA / "format_1_exact.roc", name)
    assert [run("merge total.roc day.roc -o total.roc").status for _ in range(2)] == [0, 2]
    assert fastroc.load("total.roc").rows == 10
    shutil.copy(DATA / "format_1_many_scores.roc", "copy.roc")
    assert fastroc.load("copy.roc").rows == 40
    with pytest.raises(fastroc.InputError, match="of the same rows"):
        fastroc.load([DATA / "format_1_many_scores.roc", "copy.roc"])


def test_a_total_of_very_many_shards_is_still_known_as_a_summary(run):
    roc = shard()
    storage.set_origins(roc._summary, Origins(frozenset(f"{i:024x}" for i in range(60_000))))
    roc.save("total.roc")
    assert run("eval total.roc --only auc --json").json["rows"] == 4


def test_unnamed_summaries_stay_apart_except_in_merge(run):
    shard().save("champion.roc")
    fastroc.roc([0, 1, 0, 1], np.arange(4.0) % 2).save("challenger.roc")
    files = "champion.roc challenger.roc"
    found = {score["name"]: score["auc"] for score in run(f"eval {files} --json").json["scores"]}
    assert found == {"champion": 0.75, "challenger": 1}
    assert run(f"gate {files} --baseline champion").status == 0
    assert run(f"gate {files} --baseline challenger.roc").status == 1
    assert run(f"report {files} -o r.html").status == 0
    assert "challenger" in Path("r.html").read_text()
    assert run(f"merge {files} -o both.roc --json").json["rows"] == 8


def test_unnamed_summaries_with_one_file_name_get_their_paths(run):
    for folder in "ab":
        Path(folder).mkdir()
        shard().save(f"{folder}/model.roc")
    assert list(fastroc.load_each(["a", "b"])) == ["a/model.roc", "b/model.roc"]
    assert list(fastroc.load_each("a")) == ["score"]


def test_load_does_not_pool_different_score_columns(tmp_path):
    rows = {"y": [0, 1], "new": [1, 2], "old": [2, 1]}
    for name, roc in fastroc.rocs("y", ["new", "old"], data=rows).items():
        roc.save(tmp_path / name)
    with pytest.raises(fastroc.InputError, match="load_each"):
        fastroc.load(tmp_path)
    assert fastroc.merge(fastroc.load_each(tmp_path)).rows == 4


def test_the_sheets_of_one_workbook_add_up_through_one_path(run):
    book = pytest.importorskip("openpyxl").Workbook()
    for day in "mon", "tue":
        sheet = book.create_sheet(day)
        for row in ["y", "s"], [0, 0.1], [1, 0.9]:
            sheet.append(row)
    book.save("week.xlsx")
    run("merge week.xlsx --sheet mon --label y --score s -o day.roc")
    run("merge day.roc -o total.roc")
    run("merge week.xlsx --sheet tue --label y --score s -o day.roc")
    assert run("merge total.roc day.roc -o total.roc --json").json["rows"] == 4


def test_a_saved_summary_cannot_lose_rows_to_further_missing_values(run):
    shard().save("day.roc")
    ran = run("eval day.roc --missing-as -999 --missing drop")
    assert ran.status == 2
    assert "--missing-as" in ran.err
