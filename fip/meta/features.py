"""A table's meta-features. Samples bound their cost."""

import numpy as np
from numpy.typing import NDArray
from pymfe.info_theory import MFEInfoTheory
from pymfe.itemset import MFEItemset
from pymfe.landmarking import MFELandmarking
from pymfe.statistical import MFEStatistical
from sklearn.tree import DecisionTreeRegressor

from tunegate.core import Features
from tunegate.fip.meta.forest import COLUMNS_A_SPLIT, DEPTH
from tunegate.fip.meta.tables import FOLDS, Floats, Table, folds, sample, standardised

_PYMFE_ROWS, _PYMFE_COLUMNS, _BINS = 1000, 16, 8
_LANDMARK_ROWS, _LINEAR_COLUMNS = 10_000, 64
_LANDMARKS = {"linear_discr": MFELandmarking.ft_linear_discr, "elite_nn": MFELandmarking.ft_elite_nn}

Classes = NDArray[np.int64]


def describe(table: Table) -> Features:
    """All finite, for `FEWEST_ROWS` or more. Only `spread` depends on the label's unit."""
    rows, columns = table.inputs.shape
    chosen = sample(rows, _LANDMARK_ROWS)
    inputs, labels = table.inputs[chosen], standardised(table.labels[chosen])
    scaled, fold = standardised(inputs), folds(rows)[chosen]
    strongest = np.argsort(-np.abs(labels @ scaled), kind="stable")
    few = sample(len(chosen), _PYMFE_ROWS)
    found = {
        "rows": rows,
        "columns": columns,
        "spread": table.labels.std(),
        "binary": len(np.unique(table.labels)) <= 2,
        "linear": _linear(scaled[:, strongest[:_LINEAR_COLUMNS]], labels, fold),
        **_trees(inputs, labels, fold),
        **_pymfe(scaled[np.ix_(few, strongest[:_PYMFE_COLUMNS])], _two_classes(labels[few])),
    }
    return {name: float(value) for name, value in found.items()}


def _two_classes(labels: Floats) -> Classes:
    """pymfe describes classification only, so other labels are cut at their median."""
    above = labels > np.median(labels)
    return (above if above.any() else labels == labels.max()).astype(np.int64)


def _pymfe(inputs: Floats, classes: Classes) -> Features:
    """Its methods are called directly: `MFE.fit` reseeds numpy for the whole process, and takes longer."""
    edges = np.quantile(inputs, np.arange(1, _BINS) / _BINS, axis=0)
    bins = (inputs[:, None, :] > edges).sum(axis=1)
    entropy, class_entropy = MFEInfoTheory.ft_attr_ent(bins), MFEInfoTheory.ft_class_ent(classes)
    joint = MFEInfoTheory.ft_attr_ent(2 * bins + classes[:, None])  # ten times as fast as its cross-tabulation
    mutual = MFEInfoTheory.ft_mut_inf(bins, classes, attr_ent=entropy, class_ent=class_entropy, joint_ent=joint)
    mutual = mutual.clip(1e-6)  # it is a divisor below
    found = {
        "class_ent": class_entropy,
        "eq_num_attr": MFEInfoTheory.ft_eq_num_attr(bins, classes, class_ent=class_entropy, mut_inf=mutual),
        "ns_ratio": max(0.0, MFEInfoTheory.ft_ns_ratio(bins, classes, attr_ent=entropy, mut_inf=mutual)),
        **_pymfe_landmarks(inputs, classes),
    }
    by_column = {
        "attr_ent": entropy,
        "mut_inf": mutual,
        "sparsity": MFEStatistical.ft_sparsity(inputs),
        "one_itemset": MFEItemset.ft_one_itemset(bins),
    }
    for name, values in by_column.items():
        found |= {f"{name}.mean": values.mean(), f"{name}.sd": values.std()}
    return found


def _pymfe_landmarks(inputs: Floats, classes: Classes) -> Features:
    if np.bincount(classes, minlength=2).min() < FOLDS:
        return dict.fromkeys(_LANDMARKS, 0.5)
    # The discriminant fails on columns that are constant within each class.
    inputs = inputs + np.random.default_rng(0).normal(scale=1e-3, size=inputs.shape)
    return {
        name: landmark(
            inputs, classes, _balanced_accuracy, num_cv_folds=FOLDS, shuffle_cv_folds=True, random_state=0
        ).mean()
        for name, landmark in _LANDMARKS.items()
    }


def _balanced_accuracy(classes: Classes, predicted: Classes) -> float:
    return float(np.mean([np.mean(predicted[classes == each] == each) for each in (0, 1)]))


def _linear(inputs: Floats, labels: Floats, fold: Classes) -> float:
    """Landmarks for the RMSE itself, relative to the spread, which pymfe lacks."""
    inputs = np.column_stack([inputs.clip(-5, 5), np.ones(len(inputs))])
    predicted = np.empty_like(labels)
    for held in (fold == number for number in range(FOLDS)):
        known = inputs[~held]
        weights = np.linalg.solve(known.T @ known + np.eye(known.shape[1]), known.T @ labels[~held])
        predicted[held] = inputs[held] @ weights
    return _rmse(predicted.clip(labels.min(), labels.max()) - labels)


def _trees(inputs: Floats, labels: Floats, fold: Classes) -> Features:
    """Two trees a fold, against the forest's twenty. What they disagree on is what a forest averages away."""
    predicted, work, nodes = np.empty((2, len(labels))), 0.0, 0
    single = inputs.astype(np.float32)
    for held in (fold == number for number in range(FOLDS)):
        known, answers, asked = single[~held], labels[~held], single[held]
        for seed in range(2):
            tree = DecisionTreeRegressor(max_depth=DEPTH, max_features=COLUMNS_A_SPLIT, random_state=seed)
            drawn = np.random.default_rng(seed).poisson(size=len(known)).astype(np.float64)
            predicted[seed, held] = tree.fit(known, answers, drawn, check_input=False).predict(asked, False)
            work += tree.tree_.n_node_samples.sum() * tree.max_features_
            nodes += tree.tree_.node_count
    error, disagreement = _rmse(predicted.mean(axis=0) - labels), _rmse(predicted[0] - predicted[1])
    return {
        "trees": error,
        "trees.disagreement": disagreement,
        "trees.work": work / len(labels),
        "trees.nodes": nodes / len(labels),
    }


def _rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
