"""Slow twins in exact fractions, written from the definitions. They share no code with fastroc.

A row is (is_positive, score, weight).
"""

from fractions import Fraction
from itertools import pairwise


def rows_of(labels, scores, weights=None):
    weights = [1] * len(labels) if weights is None else weights
    plain = scores.tolist() if hasattr(scores, "tolist") else scores
    return [(bool(y), s, Fraction(w)) for y, s, w in zip(labels, plain, weights, strict=True) if w]


def totals(rows):
    return sum(w for y, _, w in rows if y), sum(w for y, _, w in rows if not y)


def win(score, other):
    return Fraction((score > other) + (score >= other), 2)


def auc(rows):
    pos, neg = totals(rows)
    wins = sum(w * v * win(s, t) for y, s, w in rows if y for z, t, v in rows if not z)
    return wins / (pos * neg)


def confusion(rows, threshold, strict=False):
    """tp, fp, tn, fn"""
    flags = [(y, s > threshold if strict else s >= threshold, w) for y, s, w in rows]
    cells = [(True, True), (False, True), (False, False), (True, False)]
    return tuple(sum(w for *cell, w in flags if tuple(cell) == wanted) for wanted in cells)


def thresholds(rows):
    return sorted({s for _, s, _ in rows}, reverse=True)


def tables(rows):
    """The table that flags nothing, then one for each distinct score."""
    pos, neg = totals(rows)
    return [(0, 0, neg, pos), *(confusion(rows, t) for t in thresholds(rows))]


def curve(rows):
    pos, neg = totals(rows)
    return [(fp / neg, tp / pos) for tp, fp, _, _ in tables(rows)]


def area_between(points, low, high):
    area = Fraction(0)
    for (x0, y0), (x1, y1) in pairwise(points):
        left, right = max(x0, Fraction(low)), min(x1, Fraction(high))
        if left < right:
            area += (right - left) * (y0 + (y1 - y0) * ((left + right) / 2 - x0) / (x1 - x0))
    return area


def average_precision(rows):
    steps = pairwise(tables(rows))
    return sum((tp - old[0]) * tp / (tp + fp) for old, (tp, fp, _, _) in steps) / totals(rows)[0]


def trapezoid_precision(rows):
    best, points = {}, [(0, 1)]
    for tp, fp, _, _ in tables(rows):
        best.setdefault(int(tp), fp)
    for (tp0, fp0), (tp1, fp1) in pairwise(best.items()):
        for tp in range(tp0 + 1 if tp1 - tp0 > 2 else tp1, tp1 + 1):
            fp = fp0 + Fraction(tp - tp0, tp1 - tp0) * (fp1 - fp0)
            points.append((tp / totals(rows)[0], tp / (tp + fp)))
    return area_between(points, 0, 1)


def ks(rows):
    return max(abs(tpr - fpr) for fpr, tpr in curve(rows))


def equal_error_rate(rows):
    for (x0, y0), (x1, y1) in pairwise(curve(rows)):
        if x1 + y1 >= 1:
            return x0 + (x1 - x0) * (1 - x0 - y0) / (x1 - x0 + y1 - y0)


def hull(rows):
    """The points that lie strictly above every chord that passes them."""
    points = curve(rows)
    return [
        (x, y)
        for i, (x, y) in enumerate(points)
        if all(
            (y - ay) * (bx - ax) > (by - ay) * (x - ax)
            for ax, ay in points[:i]
            for bx, by in points[i + 1 :]
        )
    ]


def brier(rows):
    return sum(w * (y - Fraction(s)) ** 2 for y, s, w in rows) / sum(totals(rows))
