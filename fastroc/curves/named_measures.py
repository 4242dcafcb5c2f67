"""Each measure as a property. They are spelled out, so that editors and mypy know the names."""

from __future__ import annotations

from typing import Any, cast


def _measure(name: str) -> float:
    def read(table: Any) -> Any:
        return table.measure(name)

    return cast(float, property(read, doc=f'`measure("{name}")`.'))


class NamedMeasures:
    tpr = recall = sensitivity = rec = sens = true_positive_rate = hit_rate = _measure("tpr")
    fpr = fallout = fall = false_positive_rate = _measure("fpr")
    tnr = specificity = spec = true_negative_rate = _measure("tnr")
    fnr = miss_rate = miss = false_negative_rate = _measure("fnr")
    precision = ppv = prec = positive_predictive_value = _measure("precision")
    npv = negative_predictive_value = _measure("npv")
    fdr = pcfall = false_discovery_rate = _measure("fdr")
    false_omission_rate = pcmiss = _measure("false_omission_rate")
    accuracy = acc = _measure("accuracy")
    error = err = error_rate = _measure("error")
    flagged = rpp = predicted_positive_rate = _measure("flagged")
    predicted_negative_rate = rnp = _measure("predicted_negative_rate")
    prevalence = _measure("prevalence")
    balanced_accuracy = bacc = _measure("balanced_accuracy")
    youden = informedness = _measure("youden")
    mcc = phi = mat = _measure("mcc")
    kappa = cohen_kappa = _measure("kappa")
    f = f_beta = fbeta = _measure("f")
    f1 = f1_score = _measure("f1")
    mutual_information = mi = _measure("mutual_information")
    chi_square = chisq = chi2 = _measure("chi_square")
    odds_ratio = odds = dor = _measure("odds_ratio")
    lift = _measure("lift")
    positive_likelihood_ratio = lr_plus = plr = _measure("positive_likelihood_ratio")
    negative_likelihood_ratio = lr_minus = nlr = _measure("negative_likelihood_ratio")
    cost = _measure("cost")
    net_benefit = _measure("net_benefit")
