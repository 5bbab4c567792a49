"""Cause: load-imbalance, in fit. One worker gets all large models; the fix deals them out."""
import multiprocessing
import sys

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

X, y = make_classification(3000, 20, random_state=0)


def fit(trees):
    return RandomForestClassifier(trees, random_state=0).fit(X, y).score(X, y)


with multiprocessing.get_context("fork").Pool(2) as pool:
    print(max(pool.map(fit, [8] * 8 + [50] * 8, 1 if sys.argv[1:] else 8)))
