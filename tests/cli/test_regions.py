import io
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from biopsybench.imaging.examples import example_zip

QUICK = ("--folds", 3, "--workers", 1)


def unpacked(name, folder):
    with zipfile.ZipFile(io.BytesIO(example_zip(name))) as example:
        example.extractall(folder)
    return folder / "labels.csv"


def test_from_regions_to_results_by_patient(run_cli, tmp_path):
    labels, out = unpacked("regions", tmp_path), tmp_path / "out"
    (tmp_path / "synthetic_003.png").unlink()
    done = run_cli("regions", labels, "--images", tmp_path, "--models", "single_stage,two_stage", *QUICK, "--out", out)
    assert done.returncode == 0, done.stderr
    assert "synthetic_003.png (row 3): left out" in done.stderr
    assert "calcification" in done.stdout and "Tested on only 20 cases" in done.stdout

    predictions = pd.read_csv(out / "predictions.csv")
    assert set(predictions["row"]) == set(range(1, 73)) - {3}
    patients = pd.read_csv(labels)["patient"].to_numpy()[predictions["row"] - 1]
    assert predictions.groupby(patients)["fold"].nunique().max() == 1
    aucs = pd.read_csv(out / "metrics.csv").query("metric == 'auc'").set_index("model")["value"]
    assert aucs.index.tolist() == ["single_stage", "two_stage"] and aucs.min() > 0.9
    assert pd.read_csv(out / "small_tests.csv")["auc"].tolist() == pytest.approx(aucs.tolist())
    assert set(pd.read_csv(out / "lesion_types.csv")["group"]) == {"all", "mass", "calcification"}


def test_slides_in_a_zip_give_thirty_columns_and_their_outlines(run_cli, tmp_path):
    (tmp_path / "slides.zip").write_bytes(example_zip("slides"))
    (tmp_path / "few.csv").write_text("Image;Diagnosis\nsynthetic_001;benign\nsynthetic_002;malignant\n")
    options = ("--images", tmp_path / "slides.zip", "--nuclei", "--measure-only", "--out", tmp_path)
    done = run_cli("regions", tmp_path / "few.csv", *options)
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(tmp_path / "measurements.csv").filter(like="traced").shape == (2, 30)
    assert sorted(path.name for path in (tmp_path / "drawings").iterdir()) == ["row-00001.png", "row-00002.png"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--centre", "x"], "takes two columns"),
        (["--centre", "x,z"], "no column 'z'"),
        (["--y-from", "bottom"], "Add --centre"),
        (["--mask", "x"], "Add --nuclei"),
        (["--models", "three_stage"], "no diagnosis model"),
        (["--images", "nowhere"], "neither a folder nor"),
        ([], "a.png (row 1): there is no such image"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run_cli, tmp_path, options, message):
    (tmp_path / "labels.csv").write_text("file,x,y,outcome\na.png,5,6,benign\nb.png,7,8,malignant\n")
    done = run_cli("regions", tmp_path / "labels.csv", "--images", tmp_path, "--out", tmp_path / "out", *options)
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "out").exists()


def test_imaging_libraries_load_only_when_images_are_read():
    code = (
        "import sys, biopsybench.cli.regions, biopsybench.models.single_stage, biopsybench.models.two_stage;"
        "print(*{'PIL', 'skimage', 'pydicom', 'imagecodecs'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


@pytest.mark.slow
def test_mias_is_no_better_than_chance_and_its_whole_mammograms_give_its_own_regions(run_cli, shared, tmp_path):
    mias = shared / "data" / "outside" / "mias"
    done = run_cli("regions", mias / "roi_labels.csv", "--images", mias / "roi", *QUICK, "--out", tmp_path / "cut")
    assert done.stdout.count("not shown to do better than chance") == 2

    located = ("--file", 1, "--centre", "5,6", "--radius", 7, "--y-from", "bottom", "--measure-only")
    run_cli("regions", mias / "whole" / "Info.txt", "--images", mias / "whole", *located, "--out", tmp_path / "whole")
    cut, whole = (pd.read_csv(tmp_path / each / "measurements.csv").iloc[:, -23:] for each in ("cut", "whole"))
    cut.index = pd.read_csv(mias / "roi_labels.csv")["file"]
    twins = cut.loc[["mdb005_1.png", "mdb005_2.png", "mdb028_1.png", "mdb184_1.png"]]
    pd.testing.assert_frame_equal(whole, twins.reset_index(drop=True))
