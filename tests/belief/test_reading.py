import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biopsybench.belief import wording
from biopsybench.belief.cases import Case, export_case
from biopsybench.belief.files import checked_network, shipped_network
from biopsybench.belief.reading import read, read_many
from biopsybench.errors import InputError

CASES = json.loads((Path(__file__).parents[1] / "reference" / "belief_cases.json").read_text())
HAMILTON = shipped_network()


def signs(*chances):
    """A network of clues a, b, c…, given each one's P(present) if benign and if malignant."""
    clues = [
        {"name": name, "outcomes": ["absent", "present"], "benign": [1 - b, b], "malignant": [1 - m, m]}
        for name, (b, m) in zip("abcdef", chances, strict=False)
    ]
    return checked_network({"clues": clues})


@pytest.mark.parametrize("own_file", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_the_command_reproduces_the_reference_cases(name, own_file, run_cli, reference, tmp_path):
    (tmp_path / "e.json").write_text(json.dumps(CASES[name]["evidence"]))
    network = ["--network", reference / "belief_network.json"] if own_file else []
    printed = json.loads(run_cli("belief", tmp_path / "e.json", "--json", *network).stdout)
    for key, expected in CASES[name]["expected"].items():
        assert printed[key] == (pytest.approx(expected, rel=1e-9) if isinstance(expected, float | list) else expected)
    assert printed["note"] == "teaching example"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"nucleoli": [30, -1, 5]}', "nucleoli give a negative number, -1, for single"),
        ('{"nucleoli": [0, 0, 0]}', "nucleoli are all zero"),
        ('{"nucleoli": [1, 2]}', "nucleoli must be 3 numbers"),
        ('{"nucleoli": [1, NaN, 2]}', "'nan' for single"),
        ('{"nucleoli": [1, [2], 2]}', "for single"),
        ('{"nucleoli": {"none": 1}}', "nucleoli has no outcome"),
        ('{"nucleoli": "many"}', "nucleoli has no outcome 'many'"),
        ('{"nucleolus": "none"}', "no clue 'nucleolus'"),
        ('{"nucleoli": "none", "Nucleoli": "single"}', "answered twice"),
        ('{"nucleoli": "none", "nucleoli": "single"}', "more than once"),
        ('["none"]', "must hold a map"),
        ("", "is not JSON"),
    ],
)
def test_bad_evidence_is_refused_by_name(text, named, run_cli, tmp_path):
    (tmp_path / "e.json").write_text(text)
    finished = run_cli("belief", tmp_path / "e.json")
    assert (finished.returncode, finished.stdout) == (2, "")
    assert named in finished.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_evidence_as_people_type_and_save_it(encoding, run_cli, tmp_path):
    (tmp_path / "e.json").write_text('{"Bare nuclei": "Few / Absent", "cohesion": null}', encoding=encoding)
    printed = run_cli("belief", tmp_path / "e.json").stdout
    assert printed.startswith("Malignant, provisional: 90% malignant\n8 of 10 clues to go. Prior 50% malignant.")


def test_an_exported_case_reads_the_same_and_an_inadequate_one_not_at_all(run_cli, tmp_path):
    case = Case(network=HAMILTON, evidence=CASES["conflicting"]["evidence"])
    (tmp_path / "case.json").write_bytes(export_case(case))
    assert "Equivocal (B): 67% benign" in run_cli("belief", tmp_path / "case.json").stdout
    (tmp_path / "case.json").write_bytes(export_case(case.with_adequacy(False)))
    assert "C1" in run_cli("belief", tmp_path / "case.json").stderr


def test_uncertain_evidence_weighs_a_clue_and_does_not_replace_it():
    assert read(signs((0.1, 0.7)), {"a": [20, 80]}).malignant == pytest.approx(0.7045, abs=5e-5)


@pytest.mark.parametrize(
    ("chances", "band"),
    [((0.1, 0.9), "equivocal_malignant"), ((0.9, 0.1), "equivocal_benign"), ((0.3, 0.3), "undecided")],
)
def test_a_belief_on_a_limit_is_not_above_it(chances, band):
    assert read(signs(chances), {"a": "present"}).band.name == band


def test_a_nine_percent_risk_on_a_mammogram_is_not_called_benign():
    network = shipped_network("birads")
    places = network.band_places(np.array([0.02, 0.09, 0.5, 0.94, 0.95]))
    assert [network.bands[place].name for place in places] == ["3", "4A", "4B", "4C", "5"]


def test_contradictory_certain_evidence_gets_a_message():
    network, evidence = signs((0.5, 0.0), (0.2, 0.4), (0.0, 0.5)), dict.fromkeys("abc", "present")
    with pytest.raises(InputError, match=r"contradictory.* a and c\."):
        read(network, evidence)
    with pytest.raises(InputError, match="Case 2: The evidence is contradictory"):
        read_many(network, [{}, evidence])
    assert wording.headline(read(network, {"a": "present"})) == ">99% benign"


def test_dissenters_and_the_most_telling_clue():
    network = signs((0.1, 0.9), (0.2, 0.8), (0.3, 0.7), (0.5, 0.55))
    reading = read(network, {"a": "present", "b": "present", "c": "absent", "d": "absent"})
    assert [clue.name for clue in reading.dissenters()] == ["c"]
    # A symmetric channel with an error rate of 0.2 carries 1 - H(0.2) bits.
    bits = read(network, {}).information(skipped=["a"])
    assert list(bits) == ["b", "c", "d"]
    assert bits["b"] == pytest.approx(0.27807, abs=1e-5)


def answers(clue):
    weights = st.lists(st.integers(1, 100), min_size=len(clue.outcomes), max_size=len(clue.outcomes))
    return st.sampled_from(clue.outcomes) | weights


@given(
    st.fixed_dictionaries({}, optional={c.name: answers(c) for c in HAMILTON.clues}), st.permutations(HAMILTON.clues)
)
def test_the_belief_depends_on_neither_order_nor_scale_nor_company(evidence, order):
    alone = read(HAMILTON, evidence)
    scaled = {name: each if isinstance(each, str) else [1e-200 * v for v in each] for name, each in evidence.items()}
    assert read(HAMILTON.model_copy(update={"clues": tuple(order)}), scaled).benign == pytest.approx(alone.benign)
    together = read_many(HAMILTON, [CASES["conflicting"]["evidence"], evidence])
    assert (together.malignant[1], together.peaks[1]) == (pytest.approx(alone.malignant), alone.peaks)
