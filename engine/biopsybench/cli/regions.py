"""biopsybench regions"""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from biopsybench.cli.options import Out, StudyOptions, grouped, listed, printable, say
from biopsybench.cli.results import Judging, write_results
from biopsybench.cli.roles import Roles, load_table
from biopsybench.cli.terminal import progress_bar, say_findings
from biopsybench.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

    from biopsybench.imaging.labels import Extraction, Label, Layout
    from biopsybench.reports.reading import Reading
    from biopsybench.studies.results import StudyResult
    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.table import Table


def _column(about: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(metavar=metavar, help=about)


@dataclasses.dataclass(frozen=True)
class ImageOptions:
    file: Annotated[str | None, _column("The images' names. Default: file.")] = None
    centre: Annotated[
        str | None, _column("The images are whole mammograms; these columns locate the lesions.", "X,Y")
    ] = None
    radius: Annotated[str | None, _column("With --centre: the radius in pixels.")] = None
    y_from: Annotated[
        Literal["top", "bottom"] | None, typer.Option(help="With --centre: the edge that y counts from. Default: top.")
    ] = None
    lesion_type: Annotated[str | None, _column("Calcification or mass.")] = None
    nuclei: Annotated[bool, typer.Option("--nuclei", help="The images are FNA slides: measure their nuclei.")] = False
    mask: Annotated[str | None, _column("With --nuclei: the names of label masks.")] = None
    smallest: Annotated[int, typer.Option(min=4, max=500, help="With --nuclei: the least width in pixels.")] = 8
    bits: Annotated[int | None, typer.Option(min=8, max=16, help="Bits in use in 16-bit files that do not say.")] = None


@grouped
def command(
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help="A table with a row per region or slide.")],
    *,
    images: Annotated[Path, typer.Option(metavar="DIR", help="A folder or zip of images.", show_default=False)],
    out: Out,
    pictures: ImageOptions,
    models: Annotated[
        str | None, typer.Option(metavar="A,B", help="Default: single_stage,two_stage; with --nuclei, msmt,logistic.")
    ] = None,
    variants: Annotated[bool, typer.Option("--variants", help="Add raw pixels, and the first stage alone.")] = False,
    sweep: Annotated[bool, typer.Option("--sweep", help="Add single-stage networks of 20 to 80 units.")] = False,
    measure_only: Annotated[bool, typer.Option("--measure-only", help="Measure and draw, and train nothing.")] = False,
    study: StudyOptions,
    judging: Judging,
    roles: Roles,
) -> None:
    """Measure mammogram regions or FNA slides, and compare models on them."""
    from biopsybench.cli.output import check_out, write_tables
    from biopsybench.cli.training import plan_study, run_and_write
    from biopsybench.imaging.cells import measurements
    from biopsybench.models.registry import model_entry
    from biopsybench.studies.image_variants import with_variants

    names = listed(models or ("msmt,logistic" if pictures.nuclei else "single_stage,two_stage"))
    # A slip in an option should not wait for the images to be measured.
    plan, reading = plan_study(names, study), judging.reading()
    for choice in plan.models:
        model_entry(choice.name).resolve(choice.settings)
    check_out(out, labels, also=("measurements.csv",))
    dataset = _measure(_plan(labels, roles, pictures), images, out / "drawings")
    say_findings(dataset.schema.findings)
    write_tables({"measurements.csv": measurements(dataset)}, out)
    say(f"Measured {len(dataset.cells):,} and wrote measurements.csv in {out}.")
    if not measure_only:
        run_and_write(dataset, with_variants(plan, variants, sweep), study, out, reading, _write)


def _plan(labels: Path, roles: Roles, options: ImageOptions) -> "Extraction":
    from biopsybench.imaging.labels import label_choices, plan_extraction
    from biopsybench.tables.interpret import build_dataset

    table = load_table(labels, roles)
    layout = _layout(table, options)
    labelled = build_dataset(table, label_choices(layout, roles.choices(table)))
    return plan_extraction(table.cells, labelled, layout)


def _layout(table: "Table", options: ImageOptions) -> "Layout":
    from biopsybench.imaging.labels import Layout, recognise, y_origin

    centre = tuple(map(table.column, listed(options.centre)))
    if options.centre is not None and len(centre) != 2:
        raise InputError("--centre takes two columns. Write them as in --centre x,y.")
    if (options.radius or options.y_from) and not centre:
        raise InputError("--radius and --y-from belong to whole mammograms. Add --centre X,Y.")
    if options.nuclei and centre:
        raise InputError("--centre is for mammograms and --nuclei is for slides. Give one of them.")
    if options.mask and not options.nuclei:
        raise InputError("--mask belongs to FNA slides. Add --nuclei.")
    parts = ["file", "mask" if options.nuclei else "lesion_type", *(["radius"] if centre else [])]
    found = recognise(table.cells)
    chosen: dict[str, Any] = {
        part: table.column(given) if (given := getattr(options, part)) else found.get(part) for part in parts
    }
    if not chosen["file"]:
        raise InputError("The labels have no column called file. Name the column of file names with --file.")
    if centre:
        chosen |= {"centre": centre, "y_from": options.y_from or y_origin(centre[1])}
        say(f"Counting y from the {chosen['y_from']}; --y-from changes that.")
    material: Any = "nuclei" if options.nuclei else "regions"
    return Layout(material=material, smallest=options.smallest, bits=options.bits, **chosen)


def _measure(plan: "Extraction", images: Path, drawings: Path) -> "Dataset":
    from biopsybench.imaging.extraction import extract
    from biopsybench.imaging.sources import open_source

    def save(labels: list["Label"], drawing: "Image.Image") -> None:
        drawings.mkdir(parents=True, exist_ok=True)
        drawing.save(drawings / f"row-{labels[0].row:05}.png", compress_level=1)

    drawn = plan.layout.centre or plan.layout.material == "nuclei"
    with open_source(images) as source, progress_bar("Measuring") as advance:
        # Those of an earlier run would pass for this one's.
        for stale in drawings.glob("row-?????.png"):
            stale.unlink()
        dataset = extract(plan, source, advance, save if drawn else None)
    if drawn:
        say(f"Check the drawings in {drawings}.")
    return dataset


def _write(result: "StudyResult", out: Path, reading: "Reading") -> None:
    import pandas as pd

    from biopsybench.cli.output import write_tables
    from biopsybench.figures.images import lesion_types_table
    from biopsybench.imaging.honesty import by_lesion_type, swings

    write_results(result, out, reading)
    comparison, dataset = result.comparison(reading.zero_positive), result.dataset
    types = by_lesion_type(comparison, dataset, reading.rule or result.rule)
    swung = swings(comparison, result.predictions, dataset)
    write_tables({"lesion_types.csv": types, "small_tests.csv": pd.DataFrame(each.row for each in swung.values())}, out)
    table = lesion_types_table(types, dataset.schema.words).to_string(index=False)
    verdicts = [each.verdict for each in swung.values()]
    print(printable("\n".join(["", table, "", *verdicts, "", swung[comparison.main].sentence])))
