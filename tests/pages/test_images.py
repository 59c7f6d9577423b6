import json

import pytest

from biopsybench.imaging.examples import example_dataset
from biopsybench.imaging.extraction import run_task


def button(page, label):
    return next(each for each in page.button if each.label == label)


def test_an_example_is_queued_survives_a_refresh_and_can_be_cancelled(open_page, workspace):
    page = open_page("images")
    page.segmented_control(key="image origin").set_value("A synthetic example").run()
    assert "Synthetic" in page.info[0].value
    button(page, "Measure the images").click().run()
    assert [task.status for task in workspace.tasks()] == ["queued"]
    button(open_page("images"), "Cancel").click().run()
    assert [task.status for task in workspace.tasks()] == ["cancelled"]


@pytest.mark.slow
def test_the_page_queues_the_same_slides_that_python_gives_and_offers_to_train(open_page, workspace, store):
    page = open_page("images")
    page.segmented_control(key="image kind").set_value("slides")
    page.segmented_control(key="image origin").set_value("A synthetic example").run()
    button(page, "Measure the images").click().run()
    payload, blob = store.uploads.paths(workspace.tasks()[0].id)
    dataset = run_task(json.loads(payload.read_text()), blob, lambda done: None)
    assert dataset.hash == example_dataset("slides").hash

    workspace.add_dataset(dataset)
    button(open_page("images"), "Train on the 30 columns").click().run()
    assert [choice.name for choice in workspace.studies()[0].study.models] == ["msmt", "logistic"]
