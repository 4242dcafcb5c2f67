"""Scores as other tools write them give the same rows as a clean table."""

import gzip
import io
import json
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from folders import INPUTS
from saved_files import (
    CLEAN,
    MIB,
    ROWS,
    ipc_bytes,
    json_bytes,
    pairs,
    parquet_bytes,
    parts,
    rows,
    save_fixture,  # noqa: F401
    table_of,
)

import fastroc
from fastroc import InputError
from fastroc.inputs.files import class_files, column_names, item_count
from fastroc.inputs.parts import ReadLimits

LIMITS = ReadLimits(MIB, 1)
NUMBERS = [(1, 0.5), (0, 0.25), (1, -2.0)]


@pytest.mark.parametrize(
    ("name", "label", "score", "keywords"),
    [
        ("spark_vector.jsonl", "label", "probability[1]", {}),
        ("records.json", "y", "result.score", {}),
        ("question_marks.tsv", "Label", "Score", {"missing": "drop"}),
        ("comments.txt", "y", "s", {}),
        ("comments.txt", 0, 1, {}),
        ("spaced_bars.txt", "y", "s", {}),
        ("spaced_bars.txt", 0, 1, {}),
        ("starred.csv", "actual", "p_yes", {"pos_label": "2:yes"}),
    ],
)
def test_other_tools_files_give_the_known_auc(name, label, score, keywords):
    assert fastroc.roc_auc(label, score, data=INPUTS / name, **keywords) == 0.78125


COMMENTED = {
    "above and below": "# run 1, y vs s\n#fold 2\n" + CLEAN + '# AUC, 0.78\n#say "end\n',
    "between": "y,s\n1,0.5\n# next fold\n0,0.25\n# 0,9\n1,-2\n",
    "as wide as a row": "id y s\na 1 0.5\nb 0 0.25\nc 1 -2\n# AUC 0.78\n",
    "many": "# a b c\n" * 300 + CLEAN + "# d\n" * 300,
    "savetxt": "# y s\n1 0.5\n0 0.25\n1 -2\n",
    "savetxt, after a note": "# s vs y\n# id y s\na 1 0.5\nb 0 0.25\nc 1 -2\n",
    "savetxt, commas": "# made today\n#" + CLEAN,
    "a column named #": "#,y,s\n1,1,0.5\n2,0,0.25\n3,1,-2\n",
    "rows that start with #": "id,y,s\na,1,0.5\n#ff0000,0,0.25\n# Title,1,-2\n",
    "a # token": "w y s\na 1 0.5\nb 0 0.25\n# 1 -2\n",
    "# inside quotes": 'y,s,x\n1,0.5,"a\n# b\n#c"\n# d\n0,0.25,e\n1,-2,f\n',
    "psql": " y |  s\n---+-----\n 1 | 0.5\n 0 | 0.25\n 1 | -2\n(3 rows)\n\n",
    "Markdown": "| y | s |\n|---|--:|\n| 1 | 0.5 |\n| 0 | 0.25 |\n| 1 | -2 |\n",
    "bars and spaced text": "x | y | s\na b | 1 | 0.5\n | 0 | 0.25\nc | 1 | -2\n",
}


@pytest.mark.parametrize("form", COMMENTED)
def test_comments_are_no_rows_and_rows_no_comments(save, form):
    assert rows(save(COMMENTED[form])) == ROWS


def test_a_faulty_row_does_not_pass_for_a_comment(save):
    with pytest.raises(InputError, match="line 4: expected 3 cells"):
        rows(save("id,y,s\n#a,1,0.5\n#b,0,0.1\n#c,1\n"))
    with pytest.raises(InputError, match="line 4: '#DIV/0!'"):
        rows(save("s,y\n# note\n0.5,1\n#DIV/0!,0\n"))


def test_comments_and_missing_values_can_be_named(save):
    path = save("% by R\ny,s\n1,-999\n%1,2\n-,-999.0\n0,0.5\n0,.\n")
    found = rows(path, comment="%", missing=["-999", "-", "."])
    assert found == [("1", None), (None, None), ("0", 0.5), ("0", None)]


def test_spaces_and_decimal_commas_by_position(save):
    assert rows(save("1 0,5\n0 0,25\n1 -2,0\n"), 0, 1) == ROWS


@pytest.mark.parametrize(
    "form", ["{}", "{kind}\n{}", "# {kind}\n{}", "id score\n{ids}", "{ids}", "id,{kind}\n{commas}"]
)
def test_one_file_for_each_class(save, form):
    paths = []
    for kind in "genuine", "impostor":
        plain = (INPUTS / f"{kind}.txt").read_text()
        ids = "".join(f"u{i} {cell}\n" for i, cell in enumerate(plain.split()))
        paths.append(
            save(form.format(plain, kind=kind, ids=ids, commas=ids.replace(" ", ",")), kind)
        )
    assert fastroc.roc_auc("label", "score", data=class_files(*paths)) == 0.78125
    last = 1 if "ids" in form or "commas" in form else 0
    assert fastroc.roc_auc("label", last, data=class_files(*paths)) == 0.78125


def test_files_of_one_class_leave_no_doubt(save):
    other = save(parquet_bytes(pa.table({"label": ["x"], "p": [0.1]})), "other")
    assert rows(class_files(other, save("1\n")), "label", "score") == [("1", 0.1), ("0", 1)]
    for text, message in [
        ("1 0.5\n2 0.7\n", "Name the scores"),
        ("0\n0.5\n0.7\n", "header or a row"),
        ("0.5\n0.7\nn.a.\n", "line 3"),
    ]:
        with pytest.raises(InputError, match=message):
            rows(class_files(save(text), other), "label", "score")
    with pytest.raises(InputError, match="named twice"):
        rows(class_files(other, other), "label", "score")


def nested_table(count):
    scores = np.random.default_rng(0).random(count).round(3).tolist()
    dense = [{"type": 1, "size": None, "indices": None, "values": [0.0, s]} for s in scores]
    sparse = [{"type": 0, "size": 2, "indices": [1], "values": [s]} for s in scores]
    return pa.table(
        {
            "r": [{"a": "x", "y": i % 2, "b": {"c": [1], "s": s}} for i, s in enumerate(scores)],
            "p": [[1 - s, s] for s in scores],
            "v": dense[: count * 3 // 4] + sparse[count * 3 // 4 :],
            "l": [[{"k": "no", "s": 0.0}, {"k": "yes", "s": s}] for s in scores],
            "r.a": scores,
        }
    )


NESTING = {
    "Parquet": lambda table: parquet_bytes(table, row_group_size=900),
    "IPC": ipc_bytes,
    "Feather": lambda table: ipc_bytes(table, batch=500, compression="lz4"),
    "JSON Lines": json_bytes,
    "JSON array": lambda table: json.dumps(table.to_pylist()).encode(),
}


@pytest.mark.parametrize("form", NESTING)
def test_items_and_fields_of_nested_columns(save, form):
    table = nested_table(2000)
    path = save(NESTING[form](table), "part-0")
    expected = [(i % 2, s) for i, s in enumerate(table["r.a"].to_pylist())]
    for name in "r.b.s", "p[1]", "p[-1]", "v[1]", "l[1].s", "r.a":
        assert rows(path, "r.y", name) == expected
    assert {score for _, score in rows(path, "r.y", "v[0]")} == {0}
    assert [item_count(path, name, LIMITS) for name in ("p", "v", "r", "r.a")] == [2, 2, None, None]
    for name, message in [
        ("p", r"as in 'p\[1\]'"),
        ("v", r"as in 'v\[1\]'"),
        ("r.b", "as in 'r.b.c'"),
        ("r.z", "its fields are 'a', 'y', 'b'"),
        ("p[2]", "part-0: .* no item 2"),
    ]:
        with pytest.raises(InputError, match=message):
            rows(path, "r.y", name)


def test_nested_json_may_mix_types_and_start_with_nulls(save):
    start = '{"y": 1, "r": null}\n' * 5000
    path = save(start + '{"y": 0, "r": {"s": "0.5"}}\n{"y": 1, "r": {"s": 2}}\n{"y": 1, "r": {}}\n')
    assert [score for _, score in rows(path, "y", "r.s")] == [None] * 5000 + [0.5, 2, None]
    path = save('{"y": 1, "r": {"s": 1}}\n' * 5000 + '{"y": 0, "r": {"s": 0.5}}\n')
    assert rows(path, "y", "r.s")[-2:] == [(1, 1), (0, 0.5)]
    with pytest.raises(InputError, match="line 2: 'r' is not nested as"):
        rows(save('{"y": 1, "r": {"s": 1}}\n{"y": 1, "r": 4}\n'), "y", "r.s")


RECORDS = [{"y": i % 2, "x": '],\\"{\\' * (i % 4), "s": i / 7} for i in range(6000)]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS).encode(),
        json.dumps(RECORDS, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(RECORDS).encode("utf-16"),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    ],
    ids=["one line", "indented", "UTF-16", "indented objects"],
)
def test_json_records_give_every_row_or_none(save, content):
    assert rows(save(content)) == [(record["y"], record["s"]) for record in RECORDS]
    with pytest.raises(InputError, match="truncated"):
        rows(save(content[:-2]))


def test_faults_in_json_arrays_name_the_record(save):
    with pytest.raises(InputError, match="record 2: 'high'"):
        rows(save('[\n{"y": 1,\n "s": 1},\n{"y": 1,\n "s": "high"}]'))
    with pytest.raises(InputError, match="orient='records'"):
        rows(save('{"y": {"0": 1}, "s": {"0": 0.5}}'))
    with pytest.raises(InputError, match="is empty"):
        rows(save("[]"))


def saved(write, *given, **named):
    sink = io.BytesIO()
    write(sink, *given, **named)
    return sink.getvalue()


Y, S = np.arange(20_000) % 2, np.random.default_rng(0).random(20_000)
BOTH = np.column_stack([Y, S])
NUMPY = {
    "matrix": (saved(np.save, BOTH), 0, 1),
    "by column": (saved(np.save, np.asfortranarray(BOTH)), 0, 1),
    "big-endian, gzip": (gzip.compress(saved(np.save, BOTH.astype(">f8")), 1), 0, 1),
    "fields": (saved(np.save, np.rec.fromarrays([S, Y], names="s,y")), "y", "s"),
    "npz": (saved(np.savez, y=Y, s=S, seed=1, notes=np.array([{}])), "y", "s"),
    "npz, lists": (saved(np.savez_compressed, y=Y[:, None], p=BOTH), "y", "p[1]"),
    "npz, lists by column": (saved(np.savez, y=Y, p=np.asfortranarray(BOTH)), "y", "p[-1]"),
    "npz, one matrix": (saved(np.savez, BOTH), 0, 1),
}


@pytest.mark.parametrize("form", NUMPY)
def test_numpy_files_give_every_row_or_none(save, form):
    content, *names = NUMPY[form]
    assert rows(save(content), *names) == list(zip(Y, S, strict=True))
    assert len(parts(save(content), *names)) > 1
    for size in 9, 40, len(content) // 2, len(content) - 8:
        with pytest.raises(InputError, match="truncated"):
            rows(save(content[:size]), *names)


def test_numpy_files_that_are_no_table_are_refused(save):
    words = save(saved(np.savez, y=np.array(["a", "é"]), s=S[:2], p=BOTH[:2]))
    assert rows(words) == [("a", S[0]), ("é", S[1])]
    assert item_count(words, "p", LIMITS) == 2
    for content, message in [
        (saved(np.savez, y=Y, s=S[1:]), "equally long"),
        (saved(np.savez, y=Y.astype(object), s=S), "Python objects"),
        (saved(np.savez, y=Y, s=BOTH), r"as in 's\[1\]'"),
        (saved(np.save, BOTH.T), "transposed"),
        (saved(np.save, BOTH) * 2, "one array to a file"),
    ]:
        with pytest.raises(InputError, match=message):
            rows(save(content), 0, 1)


def zipped(members):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


@pytest.mark.parametrize("write", [parquet_bytes, ipc_bytes, json_bytes])
def test_a_zip_of_one_table(save, write):
    table = table_of(5000)
    content = zipped({"d/t": write(table), "README.md": "hi", "__MACOSX/d/._t.csv": "x"})
    assert rows(save(content)) == pairs(table)
    damaged = bytearray(content)
    damaged[len(content) // 2] ^= 1
    for bad in content[:-30], damaged:
        with pytest.raises(InputError, match=r"scores\.csv"):
            rows(save(bad))


def test_a_zip_of_more_or_too_much_is_refused(save):
    assert rows(save(zipped({"a.csv": CLEAN}))) == ROWS
    with pytest.raises(InputError, match=r"2 files, such as 'a\.csv', 'license\.csv'"):
        rows(save(zipped({"a.csv": CLEAN, "license.csv": CLEAN})))
    with pytest.raises(InputError, match="can only be read whole"):
        rows(save(zipped({"a.parquet": b"PAR1" + bytes(2 * MIB)})))


def workbook(**sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for title, content in sheets.items():
        sheet = book.create_sheet(title)
        for row in content:
            sheet.append(row)
    return saved(book.save)


def test_a_workbook_as_people_lay_it_out(save):
    table = [["Model 7, May"], [], [None, "y", "s", "note"]]
    table += [[None, 1, 0.5, "a,\nb"], [], [None, 0, "0.25"], [None, 1, -2]]
    content = workbook(notes=[["About", "this"]], scores=table)
    assert rows(save(content)) == ROWS
    with pytest.raises(InputError, match="sheet 'scores', line 8: 'high'"):
        rows(save(workbook(scores=[*table, [None, 1, "high"]])))
    with pytest.raises(InputError, match="truncated"):
        rows(save(content[:-100]))


def test_two_fitting_sheets_need_a_choice(save, monkeypatch):
    path = save(workbook(train=[["y", "s"], [1, 9]], test=[["y", "s"], *NUMBERS]))
    with pytest.raises(InputError, match=r"'train', 'test' .* sheet='train'"):
        rows(path)
    assert rows(path, sheet="test") == ROWS
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="extra 'xlsx'"):
        rows(path)


def test_an_oversized_workbook_is_refused_unread(save):
    with pytest.raises(InputError, match="read whole"):
        rows(save(zipped({"xl/workbook.xml": "", "xl/sharedStrings.xml": bytes(3 * MIB)})))


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_text_in_delta_encodings(save, encoding):
    table = pa.table({"y": ["a", "b"] * 500, "s": np.arange(1000.0)})
    content = parquet_bytes(table, use_dictionary=False, column_encoding={"y": encoding})
    assert rows(save(content)) == pairs(table)


def test_a_type_that_pyarrow_lacks_is_not_called_corrupt(save):
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame({"n": pl.Series([1, 2], dtype=pl.Int128), "y": ["a", "b"], "s": [1, 2]})
    assert rows(save(saved(frame.write_parquet))) == [("a", 1), ("b", 2)]
    with pytest.raises(InputError, match="uses something that cannot be read here"):
        rows(save(saved(frame.write_ipc)))


def test_a_look_at_a_pipes_columns_loses_no_rows(monkeypatch):
    content = gzip.compress(json_bytes(table := nested_table(3000)), 1)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert column_names("-", [], LIMITS) == table.column_names
    assert item_count("-", "p", LIMITS) == 2
    assert [score for _, score in rows("-", "r.y", "p[1]")] == table["r.a"].to_pylist()


def test_ordered_categories_keep_their_order_or_are_refused(save):
    ratings = pa.DictionaryArray.from_arrays([2, 0], ["no", "maybe", "yes"], ordered=True)
    table = pa.table({"y": [1, 0], "s": ratings})
    (part,) = parts(save(parquet_bytes(table)))
    assert part.numbers[0].dictionary.to_pylist() == ["no", "maybe", "yes"]
    with pytest.raises(InputError, match="without their order"):
        parts(save(parquet_bytes(table, use_dictionary=False)))


def test_a_faulty_first_row_under_a_header_is_not_skipped(save):
    for text in "s\n#DIV/0!\n0.5\n0.7\n", "s,n\nabout 1,3\n0.5,4\n0.7,5\n":
        with pytest.raises(InputError, match=r"line 2: .* is not a number"):
            rows(save(text), 0, 0)


def test_decimal_commas_in_a_file_of_one_class(save):
    files = class_files(save("0,5\n0,47\n", "a"), save("score\n0,25\n1\n", "b"))
    with pytest.raises(InputError, match="'0,5' could be one number or two"):
        rows(files, "label", 0)
    found = rows(files, "label", "score", decimal=",")
    assert found == [("1", 0.5), ("1", 0.47), ("0", 0.25), ("0", 1)]


def test_further_missing_values_apply_to_every_format(save):
    table = pa.table({"y": [1, 0, 1, -999, 0], "s": [0.9, 0.1, -999, 0.5, 0.2], "k": list("aaaa-")})
    arrays = io.BytesIO()
    np.savez(arrays, **table.to_pydict())
    spelled = json_bytes(table).replace(b"-999.0", b'"-"')
    keywords = {"csv": {"missing": ["-999", "-"]}, "missing": "drop"}
    for content in parquet_bytes(table), json_bytes(table), spelled, arrays.getvalue():
        path = save(content, "scores")
        roc = fastroc.roc("y", "s", data=path, **keywords)
        assert (roc.auc(), roc.rows, roc.dropped) == (1, 3, 2)
        assert fastroc.roc("y", "s", data=path, where={"k": None}, **keywords).rows == 1


@pytest.mark.parametrize("text", ["a ?\nb 0.8\nc 0.9\n", "a,\nb,0.8\nc,0.9\n", "0.9l\n0.8\n"])
def test_a_bad_first_score_of_one_class_is_no_header(save, text):
    data = class_files(save(text, "genuine.txt"), save("0.1\n", "impostor.txt"))
    with pytest.raises(InputError, match=r"genuine\.txt, line 1: "):
        fastroc.roc("label", "score", data=data)
