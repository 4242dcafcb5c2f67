"""Fit a logistic regression on 80% of the rows, and judge it on the other 20%.

Needs scikit-learn and matplotlib. Writes logistic_regression.png.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import fastroc

data = load_breast_cancer()
features = data.data[:, :2]  # radius and texture only, which leaves some mistakes to look at
diagnosis = data.target_names[data.target]
x_train, x_test, y_train, y_test = train_test_split(
    features, diagnosis, test_size=0.2, stratify=diagnosis, random_state=0
)
model = LogisticRegression().fit(x_train, y_train)
risk = model.predict_proba(x_test)[:, list(model.classes_).index("malignant")]

roc = fastroc.roc(y_test, risk, pos_label="malignant")
table = roc.confusion(0.5, strict=True)
print(f"AUC {roc.auc_interval()}\n")
print(table)

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.8), layout="constrained")
# With 72 benign rows, nothing bounds the curve from below at an FPR under 5%: that part is hatched.
roc.plot(ax=left, label="logistic regression", band=True, threshold=table)
roc.plot("confusion", ax=right, threshold=table)
figure.savefig("logistic_regression.png", dpi=130)
