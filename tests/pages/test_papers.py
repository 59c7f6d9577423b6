from biopsybench.papers.catalogue import EXPERIMENTS
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.reading import read_table


def reproduce(page):
    return next(each for each in page.button if each.label == "Reproduce the papers").click().run()


def test_one_click_queues_every_experiment_and_a_deleted_one_can_be_run_again(open_page, workspace):
    page = reproduce(open_page("papers"))
    assert not page.exception and not page.error
    queued = workspace.studies()
    assert [len(each.study.models) for each in queued] == [5, 5, 6, 6, 3, 2]
    assert {each.study.split.repeats for each in queued} == {30}
    assert [each.study.assessment_as_input for each in queued[:2]] == [True, False]
    assert [each.label for each in page.button] == ["Cancel", "Cancel"]

    for each in queued:
        workspace.cancel(each.id)
    workspace.delete(queued[0].id)
    page = open_page("papers")
    assert page.header[0].value == EXPERIMENTS["ludwig"].question
    assert "not been run yet" in page.info[0].value


def test_the_papers_file_is_used_once_it_is_in_the_workspace(open_page, workspace, shared):
    stored = workspace.add_dataset(
        build_dataset(read_table(shared / "data/outside/mammographic/mammographic_masses.data"))
    )
    reproduce(open_page("papers"))
    assert [each.dataset_id for each in workspace.studies()[:2]] == [stored, stored]
