"""Compiled kernels on disk, and what may happen while one loads."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numba
import numpy as np
import pytest

import fastroc
from fastroc.kernels.runtime import cache, compiling, fingerprint
from fastroc.kernels.runtime.cache import Processor
from fastroc.kernels.runtime.jit import kernel

# Prints the result, and whether anything had to be compiled.
COUNT = """
import sys, numpy as np
from fastroc.kernels.sort.runs import count_distinct
keys = np.arange(200_000, dtype="{}") // 2
print(count_distinct(keys), "fastroc.kernels.runtime.lowering" in sys.modules)
"""
COMPILED, LOADED = "100000 True\n", "100000 False\n"


def start(kind, folder, cwd=None, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", COUNT.format(kind)],
        env={**os.environ, "NUMBA_CACHE_DIR": str(folder), **environment},
        cwd=cwd,
        stdout=subprocess.PIPE,
        text=True,
    )


def test_cold_processes_share_a_cache_also_with_a_zipped_package(tmp_path):
    started = [start(kind, tmp_path) for kind in ("i8", "f8")]
    assert [process.communicate()[0] for process in started] == [COMPILED] * 2
    package = Path(fastroc.__file__).parent
    with zipfile.ZipFile(tmp_path / "package.zip", "w") as archive:
        for file in package.rglob("*.py"):
            archive.write(file, file.relative_to(package.parent))
    zipped = start("f8", tmp_path, cwd=tmp_path, PYTHONPATH=str(tmp_path / "package.zip"))
    assert zipped.communicate()[0] == LOADED


def test_loading_the_kernels_of_a_large_auc_imports_no_more_of_the_compiler():
    code = """
import sys, numpy as np, fastroc
fastroc.roc([0, 1], [0, 1])  # the first job may do without the compiler
print(fastroc.roc_auc(np.arange(200_000) > 9, np.arange(200_000.0), threads=2))
print({"numba.np.arraymath", "scipy.linalg"} & set(sys.modules))
"""
    for _ in range(2):
        printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "1.0\nset()\n"


FIRST_JOB = """
import numpy as np, fastroc
from fastroc.kernels.runtime import cache
random = np.random.default_rng(0)
y, a, b, k = random.random((4, 150_000))
rows = {"y": y < a, "a": a, "b": b.round(3), "k": (k * 5).astype(int)}
print(%s, sorted(cache.kernel_names()))
"""


@pytest.mark.parametrize(
    ("call", "compiled"),
    [
        ('fastroc.roc_auc(rows["y"], a)', []),
        (
            'fastroc.evaluate("y", ["a", "b"], data=rows, by="k", figures="auc")'
            ".differences.to_pydict()",
            ["_count_pairs", "_place"],
        ),
    ],
)
def test_a_first_job_on_a_new_machine_compiles_little_and_has_the_same_bits(
    call, compiled, tmp_path
):
    def printed(code, **environment):
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, env=os.environ | environment, text=True).rpartition(
            " ["
        )

    cold = printed(FIRST_JOB % call, NUMBA_CACHE_DIR=str(tmp_path))
    warm = printed("from fastroc.kernels.runtime.uncompiled import end; end()" + FIRST_JOB % call)
    assert (cold[0], f"[{cold[2]}") == (warm[0], f"{compiled}\n")


def doubled(values: "np.ndarray"):
    return 2 * values[0]


@pytest.fixture
def compiles(monkeypatch, tmp_path):
    """Call a kernel as a new process would, and say whether it had to be compiled."""
    folders = [tmp_path / "first", tmp_path / "second"]
    monkeypatch.setattr(cache, "_candidates", lambda: folders)
    register, registered = compiling.register_helpers, []
    monkeypatch.setattr(compiling, "register_helpers", lambda: registered.append(register()))
    monkeypatch.setattr(compiling, "_dispatcher", compiling._dispatcher.__wrapped__)

    def call():
        registered.clear()
        assert kernel(doubled).compiled_for(np.array([21]))(np.array([21])) == 42
        return bool(registered)

    return call


def test_a_damaged_entry_is_compiled_again(compiles, tmp_path):
    assert (compiles(), compiles()) == (True, False)
    (file,) = tmp_path.rglob("*.kernel")
    file.write_bytes(file.read_bytes()[:-9] + b"\0" * 9)
    assert (compiles(), compiles()) == (True, False)


def test_a_read_only_cache_is_used_and_none_at_all_is_needed(compiles, tmp_path, monkeypatch):
    assert compiles()
    monkeypatch.setattr(cache, "_takes_files", lambda _: False)  # root may write anywhere
    assert not compiles()
    next(tmp_path.rglob("*.kernel")).unlink()
    assert compiles()
    assert not list(tmp_path.rglob("*.kernel"))


def test_code_for_another_model_with_the_same_features_is_used(compiles, monkeypatch):
    codegen = type(numba.njit(doubled).targetctx.codegen())
    monkeypatch.setattr(codegen, "magic_tuple", lambda _: (X86, "one", "+sse2,+sgx"))
    assert compiles()
    monkeypatch.setattr(codegen, "magic_tuple", lambda _: (X86, "another", "+sse2,-sgx"))
    assert not compiles()


X86, ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
V3 = ",".join(f"+{name}" for name in Processor(X86, "x86-64-v3", "").enabled)
ZEN = Processor(X86, "znver3", f"{V3},-avx512f,+clzero")
XEON = Processor(X86, "icelake-server", f"{V3},+avx512f,-clzero")


@pytest.mark.parametrize(
    ("host", "built_for", "safe"),
    [
        (XEON, ZEN, True),
        (ZEN, XEON, False),
        (ZEN, Processor(X86, "x86-64-v3", ""), True),
        (Processor(X86, "nehalem", "+sse2,-avx2"), Processor(X86, "x86-64-v3", ""), False),
        (ZEN, Processor(X86, "icelake-server", ""), False),  # the model implies AVX-512
        (ZEN, Processor(X86, "icelake-server", "+sse2"), False),
        (ZEN, Processor(ARM, "generic", ""), False),
        (Processor(ARM, "neoverse-n1", "+neon"), Processor(ARM, "neoverse-v2", "+neon"), False),
        (Processor(ARM, "neoverse-n1", "+neon"), Processor(ARM, "generic", ""), True),
    ],
)
def test_code_from_another_processor_is_used_only_where_safe(host, built_for, safe):
    assert host.runs_code_of(built_for) == safe


def test_the_name_of_an_entry_follows_helpers_and_their_constants():
    def name(limit, operator):
        names = {"__name__": "made", "LIMIT": limit}
        exec(f"def inner(x): return x {operator} LIMIT\ndef outer(x): return inner(x)", names)
        return fingerprint.of(names["outer"])

    assert name(1, "+") == name(1, "+")
    assert len({name(1, "+"), name(2, "+"), name(1.0, "+"), name(1, "-")}) == 4


def test_an_interrupt_is_not_lost_while_a_kernel_loads(compiles, monkeypatch):
    class Interrupted:
        def __del__(self):  # as in a callback from LLVM, an exception here would be dropped
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(cache, "load", lambda *_: Interrupted() and None)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            compiles()
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("opened", ["first", "first/*.kernel"])
def test_what_another_user_could_have_written_is_not_loaded(compiles, tmp_path, opened):
    assert (compiles(), compiles()) == (True, False)
    (path,) = tmp_path.glob(opened)
    path.chmod(0o777)
    assert (compiles(), compiles()) == (True, False)


def test_kernels_compile_with_the_jit_disabled(tmp_path):
    assert start("i8", tmp_path, NUMBA_DISABLE_JIT="1").communicate()[0] == COMPILED


def test_kernels_work_if_the_private_parts_of_numba_change(compiles, monkeypatch):
    assert compiles()
    monkeypatch.delattr("numba.core.compiler.CompileResult._rebuild")
    assert compiles()
