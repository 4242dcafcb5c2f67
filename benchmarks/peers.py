"""Other libraries' AUC, each with its input already in the form that it likes best."""

import importlib.util

import polars as pl
import polars_ds
import rapidstats.metrics
import scors
from sklearn.metrics import roc_auc_score


def auc_peers(labels, scores, weights=None, only=None):
    frame = pl.DataFrame({"y": labels, "s": scores}).with_columns(whole=pl.col("y").cast(pl.UInt32))
    weighed = None if weights is None else pl.Series(weights)
    peers = {
        "scors": lambda: scors.roc_auc(labels, scores, weights=weights),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(frame["y"], frame["s"], weighed),
        "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("whole", "s")).item(),
        "scikit-learn": lambda: roc_auc_score(labels, scores, sample_weight=weights),
    }
    if weights is None and importlib.util.find_spec("sklearnex"):  # it is built for x86 alone
        import sklearnex.metrics

        as_scores = labels.astype(scores.dtype)
        peers["scikit-learn-intelex"] = lambda: sklearnex.metrics.roc_auc_score(as_scores, scores)
    if weights is not None:
        del peers["polars-ds"]  # it takes no weights
    return {name: peer for name, peer in peers.items() if name in (only or peers)}
