"""Variances, intervals, tests and power against the answers of pROC."""

import csv
import json
import math

import numpy as np
import pytest

import fastroc
from fastroc.inference.bootstrap import stratified
from fastroc.inference.bootstrap.walks import Area, Heights
from fastroc.inference.intervals import Unpaired

RESAMPLES = 20_000  # as the tolerances assume
TOPICS = ("delong", "bootstrap", "power", "hanley_mcneil.se")


class Study:
    """A reference data set. Each method computes the entries that end in its name."""

    def __init__(self, folder, name):
        self.answers = json.loads((folder / f"{name}.json").read_text())
        with open(folder / self.answers["file"], newline="") as file:
            self.rows = list(csv.DictReader(file))

    def paired(self, names, **only):
        rows = [row for row in self.rows if only.items() <= row.items()]
        labels = [row[self.answers["label"]] == str(self.answers["positive"]) for row in rows]
        return fastroc.paired(
            labels, {n: [float(row[n]) for row in rows] for n in names.split("_vs_")}
        )

    def roc(self, name, **only):
        return self.paired(name, **only).rocs[name]

    def delong_var(self, name):
        return self.roc(name).auc_interval().std_error ** 2

    def delong_ci(self, name):
        found = self.roc(name).auc_interval(method="delong")
        return {"low": found.low, "high": found.high}

    def delong_paired(self, names):
        (row,) = self.paired(names).table(method="delong").to_pylist()
        own = sum(self.delong_var(name) for name in names.split("_vs_"))
        return {
            "difference": row["difference"],
            "z": row["z"],
            "p": row["p_value"],
            "ci_low": row["low"],
            "ci_high": row["high"],
            "cov": (own - (row["difference"] / row["z"]) ** 2) / 2,
        }

    def delong_unpaired(self, name):
        rocs = [self.roc(name, gender=gender) for gender in ("Male", "Female")]
        (row,) = fastroc.compare_unpaired(*rocs).to_pylist()
        found = [roc.auc_interval() for roc in rocs]
        variances = [each.std_error**2 for each in found]
        return {
            "auc_male": row["auc"],
            "auc_female": row["other_auc"],
            "var_male": variances[0],
            "var_female": variances[1],
            "t": row["z"],
            "df": Unpaired.of(*found, [roc.rows for roc in rocs]).degrees.item(),
            "p": row["p_value"],
        }

    def _percentiles(self, roc, found, figure):
        draws = stratified.resampled(
            roc._summary, None, figure, stratified.Resampling(0.95, RESAMPLES, 0)
        )
        return {"low": found.low, "median": np.median(draws), "high": found.high}

    def bootstrap_auc_ci(self, name):
        roc = self.roc(name)
        found = roc.auc_interval(method="bootstrap", resamples=RESAMPLES)
        return self._percentiles(roc, found, Area())

    def bootstrap_sensitivity_ci(self, name):
        roc = self.roc(name)
        found = roc.tpr_interval(0.1, resamples=RESAMPLES)
        return self._percentiles(roc, found, Heights("fpr", np.array([0.1])))

    def _pilot(self, names):
        return self.paired(names) if "_vs_" in names else self.roc(names)

    def power_from_n(self, names):
        if names == "given_auc":
            return {"power": fastroc.power(0.73, positives=41, negatives=72)}
        return {"power": fastroc.power(self._pilot(names))}

    def n_from_power(self, names):
        if names == "given_auc":
            size = fastroc.sample_size(0.73, power=0.95, ratio=1.7)
        else:
            size = fastroc.sample_size(self._pilot(names), power=0.9)
        return {"ncases": size.positives, "ncontrols": size.negatives}


GIVEN = {
    "power_from_n": {"ncases", "ncontrols", "sig_level"},
    "n_from_power": {"power", "sig_level"},
}


@pytest.mark.parametrize(("name", "count"), [("asah", 30), ("sampson", 5)])
def test_every_entry_about_uncertainty_matches(shared_reference, name, count):
    study = Study(shared_reference, name)
    entries = {k: e for k, e in study.answers["entries"].items() if any(t in k for t in TOPICS)}
    assert len(entries) == count
    for key, entry in entries.items():
        subject, *_, question = key.split(".")
        expected = entry["value"]
        if question in GIVEN:
            expected = {k: v for k, v in expected.items() if k not in GIVEN[question]}
        near = pytest.approx(expected, rel=1e-9, abs=entry.get("tolerance", 0))
        assert getattr(study, question)(subject) == near, key


def test_two_rocs_with_their_correlation_plan_as_their_comparison_does(shared_reference):
    study = Study(shared_reference, "asah")

    def value(key):
        return study.answers["entries"][key]["value"]

    variances = value("s100b.delong_var") * value("wfns.delong_var")
    correlation = value("s100b_vs_wfns.delong_paired")["cov"] / math.sqrt(variances)
    found = fastroc.power(study.roc("s100b"), study.roc("wfns"), correlation=correlation)
    assert found == pytest.approx(value("s100b_vs_wfns.power_from_n")["power"], rel=1e-9)


@pytest.mark.parametrize(
    ("method", "key"),
    [("hanley_mcneil", "se"), ("exponential", "se_exponential"), ("delong", "se_delong")],
)
def test_standard_errors_of_hanley_and_mcneils_ratings(shared_reference, method, key):
    entries = json.loads((shared_reference / "published.json").read_text())["entries"]
    table = entries["hanley_mcneil.table"]["value"]
    labels, ratings = np.repeat([0, 1], 5), np.tile(table["rating"], 2)
    counts = table["normal"] + table["abnormal"]
    for roc in (
        fastroc.roc(labels.repeat(counts), ratings.repeat(counts)),
        fastroc.roc(labels, ratings, sample_weight=counts, weight_kind="counts"),
    ):
        found = roc.auc_interval(method=method).std_error
        assert found == pytest.approx(entries[f"hanley_mcneil.{key}"]["value"], rel=1e-9)
