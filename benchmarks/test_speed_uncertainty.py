"""Intervals and tests from raw columns, against pROC and rapidstats."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from racing import FASTEST, Faster, Timed
from scores import logits, scored, sigmoid

import fastroc

ROWS, BOOTSTRAP_ROWS, RESAMPLES = 1_000_000, 100_000, 1000

# R stays up and times itself, so neither its start nor reading the columns counts.
PROC = """
suppressMessages(library(pROC))
files <- commandArgs(TRUE)
column <- function(i) readBin(files[i], "double", file.size(files[i]) / 8)
y <- column(1) == 1; a <- column(2); b <- column(3)
curve <- function(s) roc(y, s, levels = c(FALSE, TRUE), direction = "<", quiet = TRUE)
work <- list(
  interval = function() as.numeric(ci.auc(curve(a), method = "delong")),
  paired = function() {
    test <- roc.test(curve(a), curve(b), method = "delong", paired = TRUE)
    c(test$statistic, test$conf.int)
  }
)
input <- file("stdin", "r")
while (length(name <- readLines(input, 1))) {
  seconds <- system.time(value <- work[[name]]())[["elapsed"]]
  cat(sprintf("%.17g", c(seconds, value)), "\\n")
  flush(stdout())
}
"""


@pytest.fixture(scope="module")
def columns():
    labels, values = logits(ROWS)
    noise = np.random.default_rng(1).standard_normal(ROWS)
    return labels, sigmoid(values), sigmoid(values + 0.5 * noise)


@pytest.fixture(scope="module")
def proc(columns, tmp_path_factory):
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if not rscript:
        pytest.skip("needs Rscript with pROC, on PATH or named by RSCRIPT")
    folder = tmp_path_factory.mktemp("proc")
    (folder / "race.R").write_text(PROC)
    for name, column in zip("yab", columns, strict=True):
        column.astype(np.float64).tofile(folder / name)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([rscript, "race.R", *"yab"], cwd=folder, **pipes) as r:

        def ask(work):
            print(work, file=r.stdin, flush=True)
            seconds, *value = map(float, r.stdout.readline().split())
            return Timed(value, seconds)

        yield ask


def test_delong_interval(race, columns, proc):
    def ours():
        found = fastroc.roc(*columns[:2]).auc_interval(method="delong")
        return found.low, found.value, found.high

    work = f"AUC with DeLong's interval, {ROWS:,} rows"
    race(work, ours, Faster("pROC", 25), peers={"pROC": lambda: proc("interval")})


def test_paired_delong(race, columns, proc):
    def ours():
        (row,) = fastroc.compare(
            columns[0], {"a": columns[1], "b": columns[2]}, method="delong"
        ).to_pylist()
        return row["z"], row["low"], row["high"]

    work = f"Paired DeLong test, {ROWS:,} rows"
    race(work, ours, Faster("pROC", 20), peers={"pROC": lambda: proc("paired")})


def test_bootstrap(race):
    rapidstats = pytest.importorskip("rapidstats")
    labels, scores = scored(BOOTSTRAP_ROWS)

    def ours():
        found = fastroc.roc(labels, scores).auc_interval(method="bootstrap", resamples=RESAMPLES)
        return found.low, found.value, found.high

    def theirs(sampling):
        # Without a chunk size, rapidstats 0.4.2 crashes the process on "poisson".
        chunk = 50 if sampling == "poisson" else None
        bootstrap = rapidstats.Bootstrap(
            RESAMPLES, seed=0, sampling_method=sampling, chunksize=chunk
        )
        return lambda: bootstrap.roc_auc(labels, scores)

    # The ends are random: these agree to a third of the AUC's standard error.
    race(
        f"{RESAMPLES:,} bootstrap AUCs, {BOOTSTRAP_ROWS:,} rows",
        ours,
        Faster(FASTEST, 10),
        peers={f"rapidstats ({name})": theirs(name) for name in ("poisson", "multinomial")},
        rounds=3,
        rtol=0.2 / BOOTSTRAP_ROWS**0.5,
    )
