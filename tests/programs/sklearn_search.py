"""scikit-learn's OpenMP code in joblib's processes. The argument scales the work."""
import sys

from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV

model = HistGradientBoostingClassifier(max_iter=4 * int(sys.argv[1]), early_stopping=False)
search = GridSearchCV(model, {"learning_rate": [0.1, 0.2]}, cv=2, n_jobs=-1, refit=False)
assert search.fit(*make_classification(4000, random_state=0)).best_score_ > 0.8
