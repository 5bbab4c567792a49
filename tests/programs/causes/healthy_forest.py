"""Healthy: a random forest in threads."""
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

X, y = make_classification(20000, 30, random_state=0)
print(RandomForestClassifier(80, n_jobs=2).fit(X, y).score(X, y))
