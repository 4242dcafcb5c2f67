"""The file readers give each row once, with its exact value, or refuse with a clear message."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import threading
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from saved_files import (
    CLEAN,
    MIB,
    ROWS,
    ipc_bytes,
    json_bytes,
    labels,
    pairs,
    parquet_bytes,
    parts,
    rows,
    save_fixture,  # noqa: F401
    table_of,
)

from fastroc.core.errors import InputError
from fastroc.core.options import parse_memory
from fastroc.execution.budget import Budget
from fastroc.inputs.files import is_summary, list_files, read_files
from fastroc.inputs.files.names import match_column
from fastroc.inputs.parts import ReadLimits, Wanted


def test_names_match_exactly_then_loosely_then_by_position():
    names = ["Score", " score", "LABEL ", "2", "x", "x"]
    asked = ["Score", "label", "2", "1", 2, 1]
    assert [match_column(name, names, "f") for name in asked] == [0, 2, 3, 1, 3, 1]
    for name, message in [("SCORE", "2 columns"), ("x", "2 columns"), ("z", "'LABEL '"), (-1, "0")]:
        with pytest.raises(InputError, match=message):
            match_column(name, names, "f")


SAVED = {
    "no final newline": CLEAN.strip(),
    "semicolons": "y;s\n1;0,5\n0;0,25\n1;-2\n",
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": '  y     s  note\n  1   0.5  "a  b"\n  0  0.25     c \r\n  1\t   -2     d\n',
    "spaces and empty cells": "y x s\n1  0.5\n0 a 0.25\n1 b -2\n",
    "quoted decimal commas": 'y,s\n1,"0,5"\n0,"0,25"\n1,-2\n',
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": "y,s,café\n1,0.5,é\n0,0.25,ü\n1,-2,€\n".encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank rows": '\ny,s\n\n1,0.5\n,\n  \n0,0.25\n,,,\n"",""\n1,-2\n\n',
    "titles": 'Model 7, of "May\ny vs s\nreport,\n\n' + CLEAN,
    "settings above": "seed,42\nthreshold,0.5\n,2024\n" + CLEAN,
    "a zero byte in a note": "y,s,x\n1,0.5,a\0b\n0,0.25,c\n1,-2,d\n",
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded": " Y , S \n1 , 0.5\n0 , 0.25 \n1 , −2\n",
    "spaces before quotes": '"x", "y", "s"\n"a", "1", 0.5\n"b, c", "0", 0.25\n"d", "1", -2\n',
    "trailing delimiters": "y,s\n1,0.5,\n0,0.25,\n1,-2,\n",
    "write.csv": '"","y","s"\n"1",1,0.5\n"2",0,0.25\n"3",1,-2\n',
    "write.csv2": '"";"y";"s"\n"1";1;0,5\n"2";0;0,25\n"3";1;-2\n',
    "write.table": '"y" "s"\n"1" 1 0.5\n"2" 0 0.25\n"3" 1 -2\n',
    "write.table, tabs": "y\ts\n1\t1\t0.5\n2\t0\t0.25\n3\t1\t-2\n",
    "quoted newlines": '"a\nb",y,s\n"x,\n0,9\n",1,0.5\n5" disk,0,0.25\n"""",1,-2\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("form", SAVED)
def test_csv_as_people_save_it(save, form):
    assert rows(save(SAVED[form])) == ROWS


@pytest.mark.parametrize(
    "text",
    [CLEAN, CLEAN[4:], "My title\n\n" + CLEAN, "My title\n" + CLEAN[4:], SAVED["semicolons"][4:]],
)
def test_columns_by_position_with_or_without_a_header(save, text):
    assert rows(save(text), 0, "1") == ROWS


def test_a_titles_comma_does_not_choose_the_delimiter(save):
    assert rows(save("Report, May\n1;0,5\n0;0,25\n1;-2,0\n"), 0, 1) == ROWS


def test_options_override_what_is_detected(save):
    path = save("9:9\n0:1\nž:1,234\n".encode("cp1250"))
    options = {"delimiter": ":", "decimal": ",", "skip_rows": 1, "encoding": "cp1250"}
    assert rows(path, 0, 1, header=True, **options) == [("ž", 1.234)]
    assert rows(path, 0, 1, header=False, **options) == [("0", 1), ("ž", 1.234)]


@pytest.mark.parametrize(
    "option",
    [{"sep": ";"}, {"delimiter": ";;"}, {"decimal": "x"}, {"skip_rows": -1}, {"encoding": "hex"}],
)
def test_bad_options_are_refused(save, option):
    with pytest.raises(InputError, match=next(iter(option))):
        rows(save(CLEAN), **option)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["9007199254740993", "NA", "-1"], "int64", [2**53 + 1, None, -1]),
        (["18446744073709551615", "+1"], "uint64", [2**64 - 1, 1]),
        (["TRUE", "false", ""], "bool", [True, False, None]),
        (["Inf", "-infinity", "1e-320", "null"], "double", [np.inf, -np.inf, 1e-320, None]),
        (["0.1", " NA ", "0.30000000000000004"], "double", [0.1, None, 0.1 + 0.2]),
    ],
)
def test_csv_numbers_are_exact(save, cells, kind, values):
    (part,) = parts(save("y,s\n" + "".join(f"1,{cell}\n" for cell in cells)))
    assert (str(part.numbers[0].type), part.numbers[0].to_pylist()) == (kind, values)


def test_none_is_a_class_but_na_is_missing(save):
    found = rows(save("y,s,x\nNone,1,a\nNA,2,a\n,3,a\n,,a\n"))
    assert found == [("None", 1), (None, 2), (None, 3), (None, None)]


@pytest.mark.parametrize("late", [["0"], ["2"], ["", "10"], ["NA"]])
def test_other_labels_after_many_zeros_and_ones(save, late):
    cells = ["1"] * 5_000 + ["0", "1"] * 5_000 + late
    found = rows(save("y,s\n" + "".join(f"{cell},1\n" for cell in cells)))
    assert found == [(None if cell in ("", "NA") else cell, 1) for cell in cells]


def test_one_column_as_both_label_and_score(save):
    assert rows(save(CLEAN), "y", "y") == [("1", 1), ("0", 0), ("1", 1)]


@pytest.mark.parametrize(("delimiter", "last"), [(",", "0.7"), (";", "0,7"), (";", "0.7")])
def test_a_first_decimal_after_many_integers(save, delimiter, last):
    path = save(f"y{delimiter}s\n" + f"1{delimiter}3\n" * 50_000 + f"0{delimiter}{last}\n")
    assert rows(path) == [("1", 3)] * 50_000 + [("0", 0.7)]


def test_big_integers_long_after_decimals_keep_their_value(save):
    path = save("y,s\n0,0.5\n" + "1,1\n" * 50_000 + "1,9007199254740993\n")
    assert rows(path)[-1] == ("1", 2**53 + 1)


@pytest.mark.parametrize("note", ['"a,\n1,2,3\n""b"""', '5" disk,"\n"', ' "a\n1,2,b"'])
def test_chunks_are_never_cut_inside_quotes(save, note):
    header = "y,s,a,b\n" if note[0] == "5" else "y,s,a\n"
    path = save(header + "".join(f"1,{i},{note}\n" for i in range(10_000)))
    assert rows(path) == [("1", i) for i in range(10_000)]
    last = parts(path)[-1]
    line = 2 + 9_999 * (1 + note.count("\n"))
    assert last.locate(len(last.numbers[0]) - 1) == f"{path}, line {line}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\ny,s\n1,0.5\n,\n\n0,n.a.\n", r"scores.csv, line 7: 'n.a.' in column 's' is not"),
        ("y,s\n" + "1,0.5\n" * 20_000 + "0,x\n", "line 20002: 'x'"),
        ("y;s\n1;1,234\n0;12\n", "line 2: in '1,234' .* decimals or thousands.*decimal=','"),
        ("y;s\n1;1.234\n0;12\n", "decimals or thousands"),
        ("y;s\n1;0,5\n0;0.5\n", "line 3: '0.5' .* decimal mark ','"),
        ("y;s\n" + "1;1\n" * 300 + "1;0,5\n" + "1;1\n" * 20_000 + "1;0.5\n", "decimal mark"),
        ("y,s\n1,TRUE\n0,0.5\n", "line 2: 'TRUE'"),
        ("y,s\n1,0.5\n0\n1,0.5\n", "line 3: expected 2 cells"),
        ("id,y,s\n1,1,0,5\n2,0,0,25\n", "line 2: expected 3 cells"),
        ('y,s\n1,0.5\n"0,0.5\n1,0.5\n', "line 3: a quote is never closed"),
        ("Title\nlabel;prob\n1;0,5\n0;0,1\n", "no column 's': its columns are 'label', 'prob'"),
        (b"y,s\n" + b"1,0.5\n" * 20_000 + b"\xe9,1\n", "line 20002: .*encoding="),
        ('x,y,s\n"so,1,0.5\nb,0,0.1\nsay "hi,0,0.2\n', "line 2: a quote is never closed"),
        ("1,0.5\ny,s\n0,0.25\n", "line 1: .* header is on line 2.*skip_rows=1"),
        ("bad,0.5\nbad,0.1\ny,s\nzero,0.25\n", "line 1: .* header is on line 3"),
        ("y,s,x\n1,0.5,a\n0,0.1,b" + "\0" * 99, "corrupt .line 3 holds a run of zero bytes"),
        (CLEAN.encode("utf-16-le"), "encoding="),
        ("", "is empty"),
        (b"PK\x03\x04abc", "spreadsheet"),
        ('{"y": 1, "s": 1}\n\n{"y": 1, "s": "high"}\n', "line 3: 'high' in column 's'"),
        ('{"y": 1, "s": 1}\n{"y": 1, "s', "line 2: this is not one whole JSON object"),
        ('{"y": 1, "s": [1]}\n', "line 1: 's' is not a single value"),
    ],
    ids=range(22),
)
def test_bad_text_is_refused_with_its_place(save, text, message):
    with pytest.raises(InputError, match=message):
        rows(save(text))


def test_rows_above_the_header_are_skipped_only_on_request(save):
    assert rows(save("0,9\n" + CLEAN), skip_rows=1) == ROWS


def test_a_late_decimal_mark_holds_for_the_rest_of_the_file(save):
    path = save("y;s\n" + "1;1\n" * 300 + "1;0,5\n" + "1;1\n" * 20_000 + "0;1,234\n")
    assert rows(path)[-1] == ("0", 1.234)


def test_a_missing_first_row_is_not_taken_for_a_header(save):
    assert rows(save("NA,NA\n" + CLEAN[4:]), 0, 1) == [(None, None), *ROWS]


@pytest.mark.parametrize("codec", ["gzip", "bzip2", "xz", "zstd", "lz4"])
def test_compressed_text_gives_every_row_or_none(save, codec):
    pack = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress}.get(
        codec, lambda data: pa.compress(data, codec, asbytes=True)
    )
    first, second = pack(CLEAN.encode()), pack(CLEAN[4:].encode())
    assert rows(save(first + second)) == ROWS * 2
    for size in range(1, len(second)):
        with pytest.raises(InputError, match="truncated"):
            rows(save(first + second[:size]))


def test_no_part_that_may_hold_rows_is_passed_over(save):
    save(CLEAN, "parts/scores.log")
    folder = save(CLEAN, "parts/scores.log.1").parent
    assert rows(folder) == ROWS * 2
    save("", "parts/scores.log.2.gz")
    with pytest.raises(InputError, match=r"2\.gz is truncated"):
        rows(folder)


def test_a_bad_first_row_is_not_taken_for_a_header(save):
    with pytest.raises(InputError, match="line 1: 'oops'"):
        rows(save("yes,oops\nno,0.5\nyes,0.7\n"), 0, 1)
    with pytest.raises(InputError, match="header or a row"):
        rows(save("0,1\n1,0.5\n"), "0", "1")


@pytest.mark.parametrize(
    ("before", "line"),
    [("", 1), (CLEAN, 5), (CLEAN + "1,1\n" * 50_000, 50_005)],
    ids=["first", "early", "late"],
)
def test_a_huge_line_is_refused_without_being_read(monkeypatch, before, line):
    source = io.BytesIO(before.encode() + b"9" * 10 * MIB)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source))
    with pytest.raises(InputError, match=f"standard input, line {line}: the line is longer than"):
        rows("-")
    assert source.tell() < MIB


TYPED = {
    "Parquet": parquet_bytes,
    "Parquet, small groups": lambda table: parquet_bytes(table, row_group_size=700),
    "IPC file": ipc_bytes,
    "IPC file, small batches": lambda table: ipc_bytes(table, batch=100),
    "Feather": lambda table: ipc_bytes(table, batch=3000, compression="lz4"),
    "IPC stream": lambda table: ipc_bytes(table, pa.ipc.new_stream, 3000),
    "IPC stream, zstd": lambda table: ipc_bytes(table, pa.ipc.new_stream, 3000, "zstd"),
    "IPC stream, gzip": lambda table: gzip.compress(ipc_bytes(table, pa.ipc.new_stream, 3000), 1),
    "JSON Lines": json_bytes,
    "JSON Lines, gzip": lambda table: gzip.compress(json_bytes(table), 1),
}


@pytest.mark.parametrize("form", TYPED)
def test_typed_formats_give_every_row_or_none(save, form):
    table = table_of(10_000)
    content = TYPED[form](table)
    path = save(content, "part-0")
    assert rows(path) == pairs(table)
    *_, last = found = parts(path)
    assert len(found) > 1
    assert last.locate(len(last.numbers[0]) - 1).endswith(" 10000")
    for size in (7, len(content) // 2, len(content) - 8):
        with pytest.raises(InputError, match="part-0"):
            rows(save(content[:size], "part-0"))


def test_parquet_columns_come_as_stored(save):
    nested = [{"a": 1, "b": [2]}] * 400
    columns = {"n": nested, "n.a": [Decimal("0.95"), None] * 200, "y": ["a", "b"] * 200}
    path = save(parquet_bytes(pa.table(columns)))
    assert rows(path, "y", "n.a") == [("a", Decimal("0.95")), ("b", None)] * 200
    with pytest.raises(InputError, match="not one value per row"):
        rows(path, "y", "n")


def test_parquet_checksums_are_checked(save):
    content = bytearray(parquet_bytes(table_of(1000), write_page_checksum=True))
    content[2000] ^= 1
    with pytest.raises(InputError, match="corrupt"):
        rows(save(content))


def test_a_compressed_batch_beyond_the_memory_is_refused(save):
    table = pa.table({"y": np.zeros(400_000), "s": np.zeros(400_000)})
    path = save(ipc_bytes(table, compression="lz4"))
    with pytest.raises(InputError, match="smaller batches") as refusal:
        rows(path)
    assert parts(path, memory=Budget.of(parse_memory(refusal.value.parts[-1].value)).share)


def test_json_keeps_big_integers_and_takes_mixed_types(save):
    path = save('{"y": true, "s": 9007199254740993}\n{"s": null}\n')
    assert rows(path) == [(True, 2**53 + 1), (None, None)]
    path = save('{"y": "NA", "s": "0.1"}\n{"y": 1, "s": -Infinity}\n')
    assert rows(path) == [("NA", 0.1), ("1", -np.inf)]


def test_cuts_do_not_depend_on_threads_and_small_files_start_none(save):
    big = save(parquet_bytes(table_of(300_000), row_group_size=70_000), "big.parquet")
    cuts = [[len(p.numbers[0]) for p in parts(big, memory=32 * MIB, threads=n)] for n in (1, 2, 9)]
    assert cuts[0] == cuts[1] == cuts[2]
    wanted, limits = Wanted(("s",), ("y",)), ReadLimits(32 * MIB, 2)
    reading = read_files(big, wanted, limits)
    assert (reading.threads, reading.rows) == (2, 300_000)
    assert sum(part.progress for task in reading.tasks for part in task()) == reading.size
    assert read_files(save(CLEAN), wanted, limits).threads == 1


@pytest.mark.parametrize("pattern", ["{}", "{}/*", "{}/**", "file://{}", "file://{}/y=*/**/p*"])
def test_folders_globs_and_uris(save, tmp_path, pattern):
    narrow = pa.table({"x": [0], "s": pa.array([0.5], pa.float32())})
    save(parquet_bytes(narrow), "y=__HIVE_DEFAULT_PARTITION__/w=2/part-0.parquet")
    save("s\n7\n", "y=a%2Fb/w=0.5/part-0.csv")
    save("", "y=a%2Fb/w=0.5/part-1.csv")
    for name in ["_SUCCESS", "README.md", "y=c/.p.crc", "y=c/_temporary/p.csv", "._p.csv"]:
        save("junk", name)
    data = pattern.format(tmp_path)
    assert rows(data) == [(None, 0.5), ("a/b", 7)]
    assert rows(data, "y", "w") == [(None, 2), ("a/b", 0.5)]


def test_a_files_own_column_wins_over_a_folder(save):
    assert rows(save(CLEAN, "s=old/scores.csv")) == ROWS


def test_an_existing_path_is_not_a_glob(save):
    save("junk", "a1.csv")
    assert rows(save(CLEAN, "a[1].csv")) == ROWS


def test_bad_listings_are_refused(save, tmp_path):
    path = save(CLEAN, "data/scores.csv")
    for data, message in [
        ([path, path.parent], "named twice"),
        ([path, path.as_uri()], "named twice"),
        (tmp_path / "no.csv", "no.csv: no such file"),
        (tmp_path / "*.csv", "no file matches"),
        (save("", "empty/_SUCCESS").parent, "empty holds no data files"),
        (save("", "delta/_delta_log/0.json").parent.parent, "Delta"),
        ([], "empty"),
    ]:
        with pytest.raises(InputError, match=message):
            list_files(data)


def test_a_summary_is_not_rows(save):
    path = save(parquet_bytes(table_of(3).replace_schema_metadata({"fastroc": "{}"})), "a.roc")
    files = list_files([path, save(CLEAN), "-"])
    assert [is_summary(file) for file in files] == [True, False, False]
    with pytest.raises(InputError, match="saved fastroc summary"):
        rows(path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    threading.Thread(target=path.write_bytes, args=[SAVED["gzip"]], daemon=True).start()
    assert not is_summary(*list_files(path))
    assert rows(path) == ROWS


def test_reading_imports_nothing_slow(save, tmp_path):
    for i, form in enumerate(TYPED):
        save(TYPED[form](table_of(10 + i)), f"g=1/{i}")
    save("y,s\nNA, NA \n1,TRUE\n", "g=2/a.csv")
    code = """
import sys
from fastroc.inputs.files import read_files
from fastroc.inputs.parts import ReadLimits, Wanted
for task in read_files(sys.argv[1], Wanted(("s", "g"), ("y", "g")), ReadLimits(1 << 20, 1)).tasks:
    list(task())
assert not {"pandas", "pyarrow.dataset", "pyarrow.compute"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


def test_every_stream_of_an_xz_file_counts(save):
    first, second = lzma.compress(b"y,s\n1,0.5\n"), lzma.compress(b"0,0.25\n1,-2\n")
    assert rows(save(first + bytes(4) + second + bytes(8))) == ROWS
    for damaged in second[:30] + b"?" + second[31:], second[:-3], b"more":
        with pytest.raises(InputError, match="truncated or corrupt"):
            rows(save(first + damaged))


@pytest.mark.parametrize("form", ["y,s\n1,{}\n0,{}\n", '{{"y":1,"s":{}}}\n{{"y":0,"s":{}}}\n'])
def test_an_integer_is_never_rounded_to_fit_its_neighbours(save, form):
    for cells in (0.5, 2**53 + 1), (2**53 + 1, 0.5), (2**64 + 1, 1):
        with pytest.raises(InputError, match=r"line \d: .* exactly"):
            rows(save(form.format(*cells)))
    assert rows(save(form.format(0.5, 12345678901234567000)))[1][1] == 1.2345678901234567e19


def test_a_position_must_mean_one_column_in_all_files(save):
    first, swapped = save("y,s,t\n1,1,2\n", "a.csv"), save("y,t,s\n0,3,4\n", "b.csv")
    assert rows([first, save("0,5,6.5\n1,7,8\n", "c.csv")], 0, 1) == [("1", 1), ("0", 5), ("1", 7)]
    with pytest.raises(InputError, match="give names"):
        rows([first, swapped], 0, 1)


def test_a_footer_beyond_the_memory_is_refused(save):
    table = pa.table({name: np.arange(600) for name in ["y", "s", *map(str, range(98))]})
    path = save(parquet_bytes(table, row_group_size=1))
    with pytest.raises(InputError, match="larger row groups"):
        rows(path)


def test_only_an_empty_key_is_missing(save):
    path = save("y,s,c\nNA,?,NA\n1,1, \n0,2,null\n1,3,\n")
    for labelled, first in (True, None), (False, "NA"):
        reading = read_files(path, Wanted(("s",), ("y", "c"), labelled), ReadLimits(MIB, 1))
        (part,) = (part for task in reading.tasks for part in task())
        assert labels(part.categories[0]) == [first, "1", "0", "1"]
        assert labels(part.categories[1]) == ["NA", None, "null", None]
        assert part.numbers[0].to_pylist() == [None, 1, 2, 3]
