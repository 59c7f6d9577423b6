import io
import json

import pytest
from PIL import Image

from biopsybench.belief import editing, wording
from biopsybench.belief.bif import to_bif
from biopsybench.belief.cases import Case, case_from_answers
from biopsybench.belief.files import shipped_network, to_json
from biopsybench.belief.library import Library, choices
from biopsybench.belief.reading import read
from biopsybench.belief.sheets import Sheet
from biopsybench.belief.spreadsheet import template
from biopsybench.belief.teaching import bundled_exercises
from biopsybench.errors import InputError
from biopsybench.prose import chance
from biopsybench.reports.belief_case import case_html
from biopsybench.store.casebook import Casebook
from biopsybench.tables.export import to_csv
from pages.widgets.belief.form import SKIP, UNSURE
from pages.widgets.text import plain

HAMILTON = shipped_network()
MADE_UP = [each.reference for each in bundled_exercises()]


@pytest.fixture
def book(workspace):
    return Casebook(workspace)


def saved(book, case):
    sheet = Sheet(case=case)
    book.save(sheet)
    return sheet


def words(page):
    assert not page.exception
    shown = [*page.subheader, *page.markdown, *page.caption, *page.error, *page.success, *page.info, *page.warning]
    return "\n".join(each.value for each in shown).replace("\\", "").replace("\u2060", "")


def labelled(widgets, label):
    return next(each for each in widgets if label in each.label)


def row(page, clue):
    return labelled(page.pills, f"**{plain(clue.title)}**")


def press(page, label):
    return labelled(page.button, label).click().run()


def enter(page, evidence):
    answered = [(clue, evidence[clue.name]) for clue in HAMILTON.clues if clue.name in evidence]
    for clue, answer in answered:
        row(page, clue).set_value(clue.outcomes.index(answer) if isinstance(answer, str) else UNSURE)
    page.run()
    values = [value for _, answer in answered if not isinstance(answer, str) for value in answer]
    for slider, value in zip(page.slider, values, strict=True):
        slider.set_value(value)
    return page.run()


@pytest.mark.parametrize("name", ["typical_benign", "typical_malignant", "conflicting", "two_clues", "no_evidence"])
def test_the_page_reproduces_the_reference_cases(name, open_page, reference):
    evidence, expected = json.loads((reference / "belief_cases.json").read_text())[name].values()
    page = enter(open_page("belief_entry"), evidence)
    band = next(band.label for band in HAMILTON.bands if band.name == expected["band"])
    assert page.subheader[0].value.replace("\\", "").startswith(band)
    assert ("provisional" in words(page)) == (len(evidence) < 10)
    assert "Teaching example" in words(page)
    html = "".join(each.proto.body for each in page.get("html"))
    assert f'each clue: {", ".join(map(chance, expected["curve"]))}"' in html.replace("&gt;", ">").replace("&lt;", "<")
    scores = [expected[key] for key in ("peaks", "troughs", "crossings", "hamming", "clue_distance")]
    assert [cell.split("<")[0] for cell in html.split("<dd>")[1:]] == ["–" if s is None else str(s) for s in scores]


def test_all_zero_likelihoods_are_refused_and_the_rest_kept(open_page):
    page = enter(open_page("belief_entry"), {"cellularity": "moderate", "nucleoli": [0, 0, 0]})
    assert "nucleoli are all zero" in words(page)
    assert "57% benign" in words(page)


def test_an_inadequate_smear_gets_no_belief(open_page, book):
    page = enter(open_page("belief_entry"), {"cellularity": "low"})
    page = press(labelled(page.segmented_control, "Specimen").set_value(False).run(), "Save")
    assert "% benign" not in words(page)
    assert book.cases()[0].case.category == "C1"
    assert b"% benign" not in case_html(book.cases()[0])


def test_two_people_and_two_tabs_each_keep_their_own_entries(open_page, store):
    first = enter(open_page("belief_entry"), {"cellularity": "low"})
    second = enter(open_page("belief_entry"), {"cellularity": "high"})
    assert "Undecided" in words(open_page("belief_entry", store.people.add_guest()))
    for page, belief in [(first, "82% benign"), (second, "80% malignant")]:
        assert belief in words(open_page("belief_entry", tab=page.query_params["tab"]))


def test_unsaved_work_can_be_brought_back(open_page):
    page = enter(open_page("belief_entry"), {"cellularity": "low"})
    page = labelled(page.selectbox, "Network").set_value(shipped_network("birads").fingerprint).run()
    assert "Risk range 4B" in words(page)
    assert "Teaching example" not in words(page)
    assert "82% benign" in words(press(page, "Bring back"))


def test_a_revision_keeps_what_was_recorded_meanwhile_and_its_own_network(book):
    sheet = saved(book, case_from_answers(HAMILTON, {"cellularity": "low"}))
    book.save(Sheet(case=sheet.case.but(biopsy="malignant"), record=sheet.record, saved=sheet.saved))
    assert [book.save_network(editing.with_prior(HAMILTON, prior)).version for prior in (0.2, 0.3)] == [2, 3]
    sheet.case = sheet.case.with_answer("cellularity", "high")
    book.save(sheet)
    first, _, last = (each.case for each in book.revisions(sheet.record))
    assert wording.changes(first, last) == ["Cellularity: low → high", "Biopsy: not recorded → malignant"]
    assert last.reading().malignant == pytest.approx(0.8)


def test_cases_of_two_networks_come_back_as_they_were_saved(book):
    unsure = case_from_answers(HAMILTON, {"nucleoli": [30, 60, 5], "cohesion": None}).but(label="a")
    cases = [unsure, Case(network=shipped_network("birads"), label="b"), MADE_UP[0]]
    for case in cases:
        saved(book, case)
    assert [each.case for each in book.cases()] == cases[::-1]


def test_the_printed_case_keeps_text_as_text(book):
    printed = case_html(book.case(saved(book, MADE_UP[1].but(label="<script>x</script>")).record)).decode()
    assert "<script>" not in printed
    assert "Teaching example" in printed
    assert "Malignant: &gt;99% malignant" in printed


def test_a_deleted_case_leaves_no_draft(open_page, book, workspace):
    page = press(enter(open_page("belief_entry"), {"cellularity": "low"}), "Save")
    workspace.delete(book.case_records()[0].id)
    assert "Undecided" in words(open_page("belief_entry"))
    assert "Undecided" in words(page.run())


def test_a_colleague_re_reads_blind_and_the_owner_sees_the_agreement(open_page, store):
    ana, ben = (store.people.add_account(name, "hash") for name in ("ana", "ben"))
    book = Casebook(store.workspace(ana.id))
    id = saved(book, MADE_UP[1]).record
    book.workspace.share(id, ben.id)
    page = open_page("belief_series", ben, view="Blind re-read")
    assert "malignant" not in words(page).lower()
    assert all(each.value is None for each in page.pills)
    page = press(enter(page, MADE_UP[1].evidence | {"cohesion": "moderate"}), "Save and go on")
    assert "ben has re-read all" in words(page)
    page = open_page("belief_series", ana, view="Agreement")
    assert "The band was the same in 1 of 1 cases" in words(page)
    assert page.dataframe[0].value.set_index("Compared").loc["Cohesion", "Same answer (95% interval)"].startswith("0%")


def test_a_trainee_sees_the_reference_only_after_committing(open_page, book):
    saved(book, MADE_UP[3].but(label="S4", notes="Look for lumina", reference=True))
    page = enter(open_page("belief_teaching"), MADE_UP[3].evidence | {"cohesion": "strong"})
    assert "Look for lumina" not in words(page)
    assert "made up" not in words(page)
    page = press(page, "Benign")
    assert "You said benign, but the biopsy was malignant" in words(page)
    assert "You part on 1 of 10 clues" in words(page)
    assert "This case is made up" in words(press(page, "Next case"))


def test_learning_from_saved_cases_ends_the_teaching_label(open_page, book):
    for case in MADE_UP:
        saved(book, case)
    assert "Of 3 cancers" in words(open_page("belief_series"))
    page = press(open_page("belief_networks", view="Learn"), "Learn")
    assert "Teaching example" not in words(press(page, "Save as a new version"))
    learned = book.networks()[0].network
    assert learned.version == 2 and learned.clues[0].source.startswith("Counted in 2 benign and 3 malignant cases")
    assert {each.case.network.version for each in book.cases()} == {1}


def upload(page, name, content):
    return page.file_uploader[0].set_value((name, content, "application/octet-stream")).run()


def test_an_uploaded_series_outlasts_a_page_change_and_can_be_learned_from(open_page):
    page = upload(open_page("belief_series"), "ours.csv", to_csv(template(HAMILTON).assign(case="S1")))
    assert "Of 3 cancers" in words(page)
    page.switch_page("pages/belief_networks.py").run().session_state["view"] = "Learn"
    page.run()
    page = press(labelled(page.radio, "Learn from").set_value("A table of cases").run(), "Learn")
    assert "Learned from 4 of the lab's cases" in words(page)
    assert "Of 3 cancers" in words(page.switch_page("pages/belief_series.py").run())
    assert "Of 3 cancers" not in words(press(page, "Forget it"))


def test_a_tree_is_learned_from_a_dataset_and_read_on_the_entry_page(open_page, book, mammographic):
    book.workspace.add_dataset(mammographic)
    page = open_page("belief_networks", view="Learn")
    labelled(page.radio, "Structure").set_value("tree")
    page = press(labelled(page.radio, "Learn from").set_value("A dataset").run(), "Learn")
    page = press(press(page, "Save as a new version"), "Read a case with it")
    assert sum(bool(clue.parent) for clue in book.networks()[0].network.clues) == 3
    assert "4 of 4 clues to go. Prior 49% malignant" in words(page)


@pytest.mark.parametrize("kind", ["json", pytest.param("bif", marks=pytest.mark.slow)])
def test_an_import_is_saved_whole_and_never_replaces_unsaved_changes(open_page, book, kind):
    network = editing.changed(editing.with_prior(HAMILTON, 0.2), name="Theirs")
    content = to_bif(network) if kind == "bif" else to_json(network.model_dump(mode="json"))
    page = press(upload(open_page("belief_networks", view="Import and export"), f"n.{kind}", b"{"), "Open it")
    assert page.error
    page = press(upload(page, f"n.{kind}", content), "Open it")
    assert "would replace your unsaved changes" in words(press(page, "Open it"))
    press(page, "Save as a new version")
    assert book.networks()[0].network == network


def test_typing_in_the_editor_outlasts_a_refresh_until_it_is_applied(open_page, book):
    page = labelled(open_page("belief_networks", view="Edit").selectbox, "Clue to edit").set_value("Cohesion").run()
    labelled(page.text_input, "Name").set_value("Stickiness")
    labelled(page.number_input, "Prior").set_value(20.0).run()
    page = open_page("belief_networks", view="Edit")
    assert words(page).count("Not applied yet") == 2
    page = press(press(page, "Apply the prior"), "Apply")
    assert "Not applied yet" not in words(page)
    assert labelled(page.selectbox, "Clue to edit").value == "Stickiness"
    press(page, "Save as a new version")
    edited = book.networks()[0].network
    assert (edited.by_name["cohesion"].title, edited.prior.malignant, edited.teaching) == ("Stickiness", 0.2, True)


def test_a_reference_image_replaces_its_schematic_and_enters_its_likelihoods(open_page, book):
    clue, file = HAMILTON.by_name["nucleoli"], io.BytesIO()
    Image.new("RGB", (900, 600), "purple").save(file, "PNG")
    library = Library().adding(clue, [30, 60, 5], file.getvalue())
    book.save_library(library)
    assert [choice.answer for choice in choices(clue, book.images())] == ["none", (30, 60, 5), "multiple"]
    page = enter(open_page("belief_entry"), {"nucleoli": "single"})
    assert wording.headline(read(HAMILTON, {"nucleoli": [30, 60, 5]})) in words(page)
    assert "Undecided" in words(row(page, clue).set_value(SKIP).run())
    for presets, content, why in [([0, 0, 0], file.getvalue(), "all zero"), ([9, 1, 1], b"<svg/>", "cannot be used")]:
        with pytest.raises(InputError, match=why):
            library.adding(clue, presets, content)


def test_a_case_that_contradicts_itself_is_not_saved(book):
    clues = [
        HAMILTON.clues[-1].model_copy(update={"benign": (0.0, 1.0)}),
        HAMILTON.clues[-2].model_copy(update={"malignant": (0.0, 1.0)}),
    ]
    network = HAMILTON.model_copy(update={"clues": tuple(clues)})
    with pytest.raises(InputError, match="contradictory"):
        saved(book, Case(network=network, evidence=dict.fromkeys(network.by_name, "present")))
    assert book.cases() == []
