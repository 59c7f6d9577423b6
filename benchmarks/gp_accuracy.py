"""How accurate the default GP and DGP are beside the baselines, and whether islands help.

Brackets hold the 95% interval of a mean paired difference over seeds. Name sections to run only those.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks import synthetic
from biopsybench import DGPClassifier, GPClassifier
from biopsybench.fitting.folds import patient_folds
from biopsybench.models.registry import model_entry
from biopsybench.tables.examples import load_example
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table

BASELINES = ("logistic", "svm", "forest", "boosting")
EVOLVED = ("gp", "dgp")
SYNTHETIC_ROWS, UNSEEN_ROWS = 1000, 10_000


def cross_validated(name, X, y, patients, folds, seed):
    """Return the AUC of the pooled held-out scores, and the largest formula."""
    X, assigned, scores, largest = pd.DataFrame(X), patient_folds(y, patients, folds, seed), np.empty(len(y)), 0
    for fold in np.unique(assigned):
        test = assigned == fold
        model = model_entry(name).build({}, 100 * seed + int(fold)).fit(X[~test], y[~test])
        scores[test], largest = model.predict_proba(X[test])[:, 1], max(largest, getattr(model, "size_", 0))
    return roc_auc_score(y, scores), largest


def paired(a, b):
    differences = np.subtract(a, b)
    half = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    return f"{differences.mean():+.4f} ({differences.mean() - half:+.4f} to {differences.mean() + half:+.4f})"


def row(*cells):
    print(f"| {' | '.join(f'{cell:.4f}' if isinstance(cell, float) else str(cell) for cell in cells)} |")


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def breast(options):
    heading("Data", *BASELINES, *EVOLVED, "gp − best baseline", "dgp − best baseline", "Most nodes")
    masses = build_dataset(read_table(options.masses)) if options.masses else load_example("mammographic")
    for title, dataset in [
        ("Mammographic masses", masses),
        ("WDBC", load_example("wdbc")),
        ("Graded Wisconsin", load_example("wisconsin_graded")),
    ]:
        cases = dataset.inputs, dataset.target, dataset.cases["patient"].to_numpy()
        runs = {
            name: np.array([cross_validated(name, *cases, 10, seed) for seed in range(options.seeds)]).T
            for name in (*BASELINES, *EVOLVED)
        }
        best = max((runs[name][0] for name in BASELINES), key=np.mean)
        row(
            f"{title}, {len(dataset.target)}",
            *(aucs.mean() for aucs, _ in runs.values()),
            *(paired(runs[name][0], best) for name in EVOLVED),
            int(max(sizes.max() for _, sizes in runs.values())),
        )


def nonlinear(options):
    heading("Problem", "Model", "AUC", "− logistic", "− boosting", "Most nodes")
    for problem in synthetic.FINAL:
        draws = [(*synthetic.draw(problem, SYNTHETIC_ROWS, seed), seed) for seed in range(options.seeds)]
        runs = {
            name: np.array([cross_validated(name, X, y, np.arange(len(y)), 5, seed) for X, y, seed in draws]).T
            for name in ("logistic", "boosting", *EVOLVED)
        }
        for name in EVOLVED:
            aucs, sizes = runs[name]
            against = (paired(aucs, runs[baseline][0]) for baseline in ("logistic", "boosting"))
            row(problem.__name__, name, aucs.mean(), *against, int(sizes.max()))


def on_unseen(model, seeds):
    """Fit to a fresh draw for each seed, with the final problems in turn. Return the AUCs and the partial AUCs."""
    areas = []
    for seed in range(seeds):
        X, y = synthetic.draw(synthetic.FINAL[seed % len(synthetic.FINAL)], SYNTHETIC_ROWS + UNSEEN_ROWS, seed)
        model.set_params(random_state=seed).fit(X[:SYNTHETIC_ROWS], y[:SYNTHETIC_ROWS])
        truth, risk = y[SYNTHETIC_ROWS:], model.predict_proba(X[SYNTHETIC_ROWS:])[:, 1]
        mcclish = roc_auc_score(1 - truth, -risk, max_fpr=0.1)
        areas.append((roc_auc_score(truth, risk), 0.05 + 0.95 * (2 * mcclish - 1)))
    return np.transpose(areas)


def islands(options):
    heading("Settings", "Programs each", "GP", "DGP", "DGP − GP")
    for title, one, several in [
        ("Default", GPClassifier(), DGPClassifier()),
        ("Paper, 50 nodes", GPClassifier.paper(max_length=50), DGPClassifier.paper(max_length=50)),
    ]:
        alone, divided = (on_unseen(model, 3 * options.seeds)[0] for model in (one, several))
        assert one.evaluations_ == several.evaluations_
        row(title, f"{one.evaluations_:,}", alone.mean(), divided.mean(), paired(divided, alone))


def variants(options):
    heading("GP with", "AUC − default", "Partial AUC − default")
    default = on_unseen(GPClassifier(), options.seeds)
    for name, value in [("fitness", "partial_auc"), ("bag", 5)]:
        row(f"`{name}={value}`", *map(paired, on_unseen(GPClassifier(**{name: value}), options.seeds), default))


def main():
    sections = {section.__name__: section for section in (breast, nonlinear, islands, variants)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--seeds", type=int, default=10, help="three times as many for the islands")
    parser.add_argument("--masses", type=Path, help="UCI's mammographic_masses.data, in place of its complete rows")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.sections or sections:
        sections[name](options)
        print()


if __name__ == "__main__":
    main()
