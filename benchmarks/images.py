"""The image methods: AUC on the synthetic examples, speed beside scikit-learn, and growth with size."""

import io
import time
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from biopsybench.imaging.cells import THREE_BITS, TSAI_FEATURES, column_pixels
from biopsybench.imaging.examples import example_dataset, example_labels, example_zip
from biopsybench.imaging.extraction import extract
from biopsybench.imaging.labels import Layout, plan_extraction
from biopsybench.imaging.sources import open_source, pack
from biopsybench.jobs.run import run_study
from biopsybench.models import single_stage
from biopsybench.models.backpropagation import MOMENTUM, RATE
from biopsybench.studies.image_variants import suggested_study
from biopsybench.studies.plan import SplitPlan

SHUFFLES = 10
RAW_EPOCHS = 30


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def aucs(dataset):
    study = suggested_study(dataset, variants=True, sweep=False)
    study = study.model_copy(update={"split": SplitPlan(folds=5)})
    predictions = run_study(dataset, study, workers=1).predictions
    return {model: roc_auc_score(own["truth"], own["score"]) for model, own in predictions.groupby("model", sort=False)}


def shuffled(dataset, seed):
    patients = dataset.cases["patient"]
    dealt = np.random.default_rng(seed).permutation(dataset.cells["diagnosis"].groupby(patients).first())
    return replace(dataset, cells=dataset.cells.assign(diagnosis=dealt[patients]))


def accuracy():
    print(f"| Example | Model | AUC | Shuffled labels, mean of {SHUFFLES} |\n|---|---|---|---|")
    for name in ("regions", "mammograms", "slides"):
        dataset = example_dataset(name)
        chance = pd.DataFrame(aucs(shuffled(dataset, seed)) for seed in range(SHUFFLES)).mean()
        for model, auc in aucs(dataset).items():
            print(f"| {name} | {model} | {auc:.3f} | {chance[model]:.2f} |", flush=True)


def training():
    dataset = example_dataset("regions")
    X, y = single_stage.ENTRY.inputs(dataset), dataset.target
    descent = {"solver": "sgd", "learning_rate_init": RATE, "momentum": MOMENTUM, "nesterovs_momentum": False}
    print("\n| 3,000 epochs on 72 regions | Ours (s) | scikit-learn (s) | Ratio |\n|---|---|---|---|")
    for title, matrix, epochs in [
        ("2-50-1", X[TSAI_FEATURES].to_numpy(), 3000),
        (
            f"65,536-50-1 (theirs from {RAW_EPOCHS} epochs)",
            column_pixels(X, THREE_BITS).reshape(len(X), -1),
            RAW_EPOCHS,
        ),
    ]:
        ours = seconds(single_stage.SingleStageClassifier(raw_pixels=epochs == RAW_EPOCHS).fit, X, y)
        peer = MLPClassifier((50,), "logistic", batch_size=len(X), max_iter=epochs, n_iter_no_change=epochs, **descent)
        with warnings.catch_warnings(action="ignore"):
            theirs = seconds(peer.fit, (matrix - matrix.mean(axis=0)).astype(np.float32), y) * 3000 / epochs
        print(f"| {title} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.0f}× |")


def growth():
    cells, labelled = example_labels("regions")
    with open_source(io.BytesIO(example_zip("regions"))) as source:
        images = {name: source.read(name) for name in cells["file"]}
    print("\n| Regions measured | Seconds | Peak memory (MB) |\n|---|---|---|")
    for copies in (1, 10):
        many = pd.concat([cells.assign(file=f"{copy}/" + cells["file"]) for copy in range(copies)], ignore_index=True)
        many.index += 1
        plan = plan_extraction(many, replace(labelled, cells=many), Layout(file="file"))
        with open_source(io.BytesIO(pack((name, images[name.partition("/")[2]]) for name in many["file"]))) as source:
            taken = seconds(extract, plan, source)
            tracemalloc.start()
            extract(plan, source)
            print(f"| {len(many)} | {taken:.1f} | {tracemalloc.get_traced_memory()[1] / 1e6:.0f} |")
            tracemalloc.stop()


if __name__ == "__main__":
    accuracy()
    training()
    growth()
