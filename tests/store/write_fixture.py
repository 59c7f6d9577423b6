"""Write this schema revision's fixture, once, before it is released: python -m tests.store.write_fixture

The file is a backup, so it also proves that old backups restore. Its cases are made up.
"""

import tempfile
from datetime import timedelta
from pathlib import Path

import pandas as pd

from biopsybench.jobs.run import run_study
from biopsybench.store.access import LAB
from biopsybench.store.backups import back_up
from biopsybench.store.limits import Limits
from biopsybench.store.schema import REVISION
from tests.store.lab import Lab, plan
from tests.studies.tables import signal

EARLIER = Path(__file__).parent / "earlier"


def scores_of(result):
    """Return the held-out scores, and those that each stored fit gives now."""
    held_out = result.predictions.pivot(index="row", columns="model", values="score")
    refitted = {f"{label} fit": result.fitted(label).predict_proba(result.dataset.inputs)[:, 1] for label in held_out}
    return pd.DataFrame(held_out.assign(**refitted)).rename_axis(columns=None)


def main():
    settings = ["gp.generations=10", "forest.trees=3"]
    result = run_study(signal(), plan("gp", "logistic", "forest", settings=settings))
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder))
        study = lab.first.add_result(lab.dataset, result, "finished")
        lab.first.share(study, LAB, with_sources=True)
        lab.first.submit_study(lab.dataset, plan(), "queued")
        note = lab.first.save_record("note", "private", {"version": 1}, parent=study, blob=b"blob").id
        lab.first.save_record("note", "private", {"version": 2}, id=note)
        lab.first.append_log(note, {"entry": 1})
        lab.first.set_draft("form", {"age": 50})
        lab.store.tokens.issue(lab.first.person.id, timedelta(hours=1))
        lab.store.set_limits(Limits(queued_jobs=7))
        back_up(lab.home, EARLIER / f"{REVISION}.sqlite.gz")
    scores_of(result).to_csv(EARLIER / f"{REVISION}.csv")


if __name__ == "__main__":
    main()
