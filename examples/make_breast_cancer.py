"""Write breast_cancer.csv: cross-validated scores of three models. Needs scikit-learn.

The data is the Breast Cancer Wisconsin (Diagnostic) set that scikit-learn ships: see README.md.
"""

import csv
from pathlib import Path

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

data = load_breast_cancer()
diagnosis = data.target_names[data.target]
models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "forest": RandomForestClassifier(min_samples_leaf=3, random_state=0),
    "neighbours": KNeighborsClassifier(5),  # six possible scores, so many ties
}
folds = StratifiedKFold(5, shuffle=True, random_state=0)
malignant = diagnosis == "malignant"
scores = [
    cross_val_predict(model, data.data, malignant, cv=folds, method="predict_proba")[:, 1].tolist()
    for model in models.values()
]
nuclei = ["small" if radius < 14 else "large" for radius in data.data[:, 0]]
with Path(__file__).with_name("breast_cancer.csv").open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["diagnosis", *models, "nuclei"])
    writer.writerows(zip(diagnosis, *scores, nuclei, strict=True))
