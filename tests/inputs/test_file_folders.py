"""A folder gives each live row once: no copy, no deleted row, and no file lost in silence."""

import gzip
import json
import os
import shutil
import sys

import numpy as np
import pyarrow as pa
import pytest
from saved_files import (
    CLEAN,
    ROWS,
    ipc_bytes,
    parquet_bytes,
    rows,
    save_fixture,  # noqa: F401
)

import fastroc
from fastroc import InputError
from fastroc.inputs.files import SkippedFileWarning, list_files, survey
from fastroc.inputs.files.finding.storage import escaped

OLD = pa.table({"y": [1, 0, 1, 0], "s": [0.1, 0.9, 0.2, 0.8], "p": ["a"] * 4})
NEW = pa.table({"y": [1, 0, 1, 0], "s": [0.9, 0.1, 0.8, 0.2], "p": ["a"] * 4})
LIVE = [(0, 0.1), (0, 0.2), (1, 0.8), (1, 0.9)]


@pytest.mark.parametrize(
    "twin",
    ["a.csv.gz", "a.csv~", "a.csv.bak", "b.csv.tmp", "a.parquet", "a (1).csv", "a - Copy.csv"],
)
@pytest.mark.parametrize("pattern", ["{}", "{}/*", "file://{}"])
def test_the_same_rows_under_two_names_are_refused(save, tmp_path, twin, pattern):
    save(CLEAN, "a.csv")
    save(gzip.compress(CLEAN.encode()), twin)
    with pytest.raises(InputError, match="count twice") as refusal:
        list_files(pattern.format(tmp_path))
    assert twin in str(refusal.value)
    assert rows(tmp_path / twin.replace("a.parquet", "a.csv")) == ROWS


def test_hard_links_and_copies_in_other_folders_are_refused(save, tmp_path):
    first = save(CLEAN + "1,1\n" * 500, "links/a.csv")
    os.link(first, first.with_name("b.csv"))
    with pytest.raises(InputError, match=r"b\.csv is named twice .also as .*a\.csv"):
        list_files(first.parent)
    copy = save(first.read_bytes(), "backup/a.csv")
    with pytest.raises(InputError, match=r"backup/a\.csv is a copy of .*links/a\.csv"):
        list_files([first, copy])


def test_shards_with_like_names_are_not_copies(save, tmp_path):
    names = ["a.part1", "a.part2", "b (1).csv", "b (2).csv", "c.0.csv", "c.1.csv", "d/c.0.csv"]
    for name in names:
        save(CLEAN, name)
    assert rows(tmp_path) == ROWS * len(names)


@pytest.mark.parametrize("pattern", ["{}", "{}/*", "file://{}"])
@pytest.mark.parametrize("name", ["license.csv", "_extra.parquet", "license/part-0.csv"])
def test_a_skipped_file_that_looks_like_data_is_named(save, tmp_path, pattern, name):
    for each in "a.csv", name, "README.md", "LICENSE", "_temporary/p.csv", "._a.csv":
        save(CLEAN, each)
    data, top = pattern.format(tmp_path), name.partition("/")[0]
    assert [os.path.basename(skipped) for skipped in survey(data).skipped] == [top]
    with pytest.warns(SkippedFileWarning, match=top):
        assert rows(data) == ROWS


def test_a_question_mark_in_a_uri_is_a_wildcard(save, tmp_path):
    for day in "1", "10", "11", "2#":
        save(f"y,s\n1,{day.strip('#')}\n", f"day={day}/a.csv")
    assert rows(f"file://{tmp_path}/day=1?/*.csv") == [("1", 10), ("1", 11)]
    assert rows(f"file://{tmp_path}/day=2#/a.cs?") == [("1", 2)]
    assert escaped("s3://b/day=1?/x?.csv?region=eu") == "s3://b/day=1%3F/x%3F.csv?region=eu"
    assert escaped("s3://b?region=eu") == "s3://b?region=eu"


def test_a_delta_table_gives_its_live_rows_from_any_path(tmp_path):
    deltalake = pytest.importorskip("deltalake")
    root = tmp_path / "t"
    for table in OLD, NEW:
        deltalake.write_deltalake(root, table, mode="overwrite", partition_by=["p"])
    (tmp_path / "link").symlink_to(root / "p=a")
    spelled_out = list(root.glob("p=a/*"))
    for data in root, root / "p=a", root / "*/*.parquet", spelled_out, tmp_path / "link":
        assert sorted(rows(data)) == LIVE
    for uri in root.as_uri(), f"file://{root}/p=a", f"file://{root}/**/*.parquet":
        assert sorted(rows(uri)) == LIVE
    (live,) = list_files(root)
    (dead,) = (path for path in spelled_out if str(path) != live.path)
    with pytest.raises(InputError, match="no live rows"):
        rows(dead)

    later = pa.table({"y": [1], "s": [0.5], "p": ["b c/%"], "new": [7.0]})
    deltalake.write_deltalake(root, later, mode="append", schema_mode="merge")
    assert rows(root, "p", "new") == [("a", None)] * 4 + [("b c/%", 7.0)]
    os.remove(live.path)
    with pytest.raises(InputError, match="incomplete"):
        rows(root)


def test_a_delta_tables_deletion_vectors_apply(tmp_path):
    deltalake = pytest.importorskip("deltalake")
    marking = {"delta.enableDeletionVectors": "true"}
    both = pa.concat_tables([OLD, NEW]).combine_chunks()  # chunks are written in any order
    deltalake.write_deltalake(tmp_path, both, configuration=marking)
    first = (tmp_path / "_delta_log" / f"{0:020}.json").read_text().splitlines()
    (added,) = (action["add"] for action in map(json.loads, first) if "add" in action)
    # Rows 0 to 3, as a roaring bitmap in the log's own base 85.
    bitmap = np.array([1681511377, 1, 0, 0, 12346, 1, 3 << 16, 16, 1 << 16, 2 | 3 << 16], "<u4")
    digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    words = bitmap.view(">u4").tolist()
    text = "".join(digits[word // 85**i % 85] for word in words for i in range(4, -1, -1))
    vector = {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": 40, "cardinality": 4}
    actions = [
        {"remove": {"path": added["path"], "dataChange": True}},
        {"add": added | {"deletionVector": vector}},
    ]
    (tmp_path / "_delta_log" / f"{1:020}.json").write_text("\n".join(map(json.dumps, actions)))
    assert sorted(rows(tmp_path)) == LIVE
    with pytest.raises(InputError, match="name the table's folder"):
        rows(tmp_path / "*.parquet")


@pytest.mark.filterwarnings("ignore")
def test_an_iceberg_table_gives_its_live_rows_under_their_current_names(tmp_path):
    catalogs = pytest.importorskip("pyiceberg.catalog.sql")
    catalog = catalogs.SqlCatalog("c", uri="sqlite://", warehouse=tmp_path.as_uri())
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", OLD.schema)
    table.append(OLD)
    before = table.metadata_location
    table.overwrite(NEW)
    root = tmp_path / "n" / "t"
    for data in root, root / "data", root / "data/*.parquet", f"file://{root}/data":
        assert sorted(rows(data)) == LIVE
    assert fastroc.roc_auc("y", "s", data=before) == 0

    for old, new in ("s", "t"), ("y", "s"), ("t", "y"):
        table.update_schema().rename_column(old, new).commit()
    assert sorted(rows(root, "s", "y")) == LIVE
    with pytest.raises(InputError, match="name the table's folder"):
        rows(root / "data")
    with pytest.raises(InputError, match="was written to"):
        rows(shutil.copytree(root, tmp_path / "moved"))


@pytest.mark.parametrize(
    ("marker", "module", "message"),
    [
        ("_delta_log/0.json", "deltalake", "extra 'delta'"),
        ("metadata/v1.metadata.json", "pyiceberg.table", "extra 'iceberg'"),
        (".hoodie/hoodie.properties", "hudi", "Hudi table"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused(save, monkeypatch, marker, module, message):
    monkeypatch.setitem(sys.modules, module, None)
    save("", f"t/{marker}")
    part = save(parquet_bytes(OLD), "t/data/part-0.parquet")
    for data in part, part.parent, part.parent.parent, part.as_uri():
        with pytest.raises(InputError, match=message):
            rows(data)


def test_only_the_parts_in_a_spark_streams_log_are_read(save, tmp_path):
    def logged(*names):
        entries = ({"path": f"file:///else/p=a%20b/{name}", "action": "add"} for name in names)
        return "\n".join(["v1", *map(json.dumps, entries)])

    for name, table in ("part-0", OLD), ("part-1", NEW[:2]), ("part-2", NEW[2:]):
        save(parquet_bytes(table), f"p=a b/{name}")
    save(logged("part-1"), "_spark_metadata/9.compact")
    save(logged("part-2"), "_spark_metadata/10")
    for data in tmp_path, tmp_path / "p=a b", tmp_path / "*/part-*", f"file://{tmp_path}/p=*":
        assert sorted(rows(data)) == LIVE


def test_only_parts_that_databricks_committed_are_read(save, tmp_path):
    old, new, failed = (f"part-0-tid-{job}-x.parquet" for job in (1, 2, 3))
    for name, table in (old, OLD), (new, NEW), (failed, OLD):
        save(parquet_bytes(table), name)
    save(json.dumps({"added": [old], "removed": []}), "_committed_1")
    save(json.dumps({"added": [new], "removed": [old]}), "_committed_2")
    save("", "_started_3")
    for data in tmp_path, tmp_path / "*.parquet", tmp_path.as_uri():
        assert sorted(rows(data)) == LIVE
    save(parquet_bytes(OLD), "part-9.parquet")
    with pytest.raises(InputError, match=r"no _committed_ file .* part-9"):
        rows(tmp_path)


def test_a_hugging_face_folder_gives_its_own_rows(save, tmp_path):
    shard = "data-00000-of-00001.arrow"
    for split, table in ("train", OLD), ("test", NEW):
        save(ipc_bytes(table, pa.ipc.new_stream), f"{split}/{shard}")
        save(ipc_bytes(OLD, pa.ipc.new_stream), f"{split}/cache-1f.arrow")
        save(json.dumps({"_data_files": [{"filename": shard}]}), f"{split}/state.json")
        save("{}", f"{split}/dataset_info.json")
    save(json.dumps({"splits": ["train", "test"]}), "dataset_dict.json")
    for data in tmp_path / "test", tmp_path / "test/*.arrow", tmp_path / "test/*":
        assert sorted(rows(data)) == LIVE
    with pytest.raises(InputError, match="splits train, test"):
        rows(tmp_path)


def test_files_beside_a_table_are_read_when_named(save):
    save("", "t/_delta_log/0.json")
    assert rows(save(CLEAN, "t/export.csv")) == ROWS


@pytest.mark.parametrize("name", ["a_old.csv", "a.v2.csv", "a 2.csv"])
def test_a_copy_with_a_longer_name_is_refused(save, tmp_path, name):
    text = CLEAN + "1,0.5\n" * 200
    save(text, "a.csv")
    save(text.replace("1,", "0,"), name)
    assert len(list_files(tmp_path)) == 2
    save(text, name)
    with pytest.raises(InputError, match=rf"{name} is a copy of .*a\.csv"):
        list_files(tmp_path)
