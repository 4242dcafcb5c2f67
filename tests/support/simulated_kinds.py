"""How often the intervals of averages, queries, budgets and best thresholds hold.

Each kind draws many samples at once, as the slices of one call. All its rows stand for the truth.
"""

import numpy as np

import fastroc


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def tasks(count, share):
    """A patient's severity makes the findings, and the models' errors, go together."""

    def draw(random, rows):
        severity, hardness = random.standard_normal((2, rows, 1), np.float32)
        risk = 0.8 * severity + 0.6 * random.standard_normal((rows, count), np.float32)
        labels = risk > np.quantile(risk[:20_000], 1 - share)
        new = 1.4 * labels + 0.7 * (hardness + random.standard_normal(risk.shape, np.float32)) - 2
        old = new + 0.6 * random.standard_normal(risk.shape, np.float32)
        return {"y_true": labels, "scores": {"new": sigmoid(new), "old": sigmoid(old)}}

    return draw, ["auc", "average_precision", "ks", "brier", "f1@threshold=0.3", "recall@fpr=0.1"]


def classes(count):
    def draw(random, rows):
        shares = 1 / np.arange(2, count + 2)
        truth = random.choice(count, rows, p=shares / shares.sum())
        new = random.standard_normal((rows, count), np.float32)
        new[np.arange(rows), truth] += 2 + random.standard_normal(rows)
        old = new + 0.6 * random.standard_normal(new.shape, np.float32)
        odds = {"new": np.exp(new), "old": np.exp(old)}
        scores = {model: own / own.sum(axis=1, keepdims=True) for model, own in odds.items()}
        return {"y_true": truth, "scores": scores, "classes": range(count)}

    return draw, ["auc", "average_precision", "f1", "precision", "accuracy", "log_loss", "mcc"]


def queries(length):
    def draw(random, rows):
        query = np.arange(rows) // length
        grades = random.integers(1, 4, rows) * (random.random(rows) < 0.15)
        new = grades * random.exponential(0.6, query[-1] + 1)[query] + random.standard_normal(rows)
        scores = {"new": new, "old": new + random.standard_normal(rows)}
        return {"y_true": grades, "scores": scores, "query": query}

    return draw, ["group_auc", "ndcg@top=10", "mrr", "map", "recall@top=3"]


def money(bias):
    """The new model is calibrated if there is no `bias`."""

    def draw(random, rows):
        logits = 1.5 * random.standard_normal(rows) - 3
        old = sigmoid(logits + 0.7 * random.standard_normal(rows))
        amounts = random.lognormal(3, 1, rows)
        return {
            "y_true": random.random(rows) < sigmoid(logits),
            "scores": {"new": sigmoid(logits + bias), "old": old},
            **{"value": amounts, "cost_fn": amounts, "cost_fp": 5},
        }

    budgets = ["precision@flagged=0.05", "value_recall@flagged=0.05", "cost@threshold=0.2"]
    return draw, [*budgets, "best_f1", "min_dcf@prior=0.05", "ece"]


def coverage(kind, rows, samples, seed=0):
    """By figure: for the value and the difference, the share of the samples that have an
    interval, and the share of those intervals that hold.
    """
    draw, figures = kind
    given = draw(np.random.default_rng(seed), rows * samples)
    result = fastroc.evaluate(**given, figures=figures, by=np.arange(rows * samples) // rows)
    found = {figure: [] for figure in figures}
    for table, column in (result.table, "value"), (result.differences, "difference"):
        frame = table.to_pandas().query("model == 'new'")
        frame = frame[frame["target"].isin(["macro", "all"])] if result.targets else frame
        for figure, own in frame.groupby("figure"):
            truth, shown = own[column].iloc[0], own[1:].dropna(subset="low")
            holds = (shown["low"] <= truth) & (truth <= shown["high"])
            found[figure].append((len(shown) / samples, holds.mean()))
    return found
