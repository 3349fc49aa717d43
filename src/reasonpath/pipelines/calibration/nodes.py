from pathlib import Path

from reasonpath.audit.calibration import CalibrationSettings, calibrate
from reasonpath.models.hub import Models
from reasonpath.pipelines.datasets import Tables
from reasonpath.pipelines.runner import compute
from reasonpath.reasons.codings import Codings
from reasonpath.reasons.extract import ExtractionSettings
from reasonpath.report.calibration import calibration_page, calibration_text
from reasonpath.report.publish import publish
from reasonpath.tracking import Tracker


def measure_error_rates(
    settings: CalibrationSettings,
    study: str | None,
    extraction: ExtractionSettings,
    models: Models,
    seed: int,
) -> Tables:
    if study is None:
        return calibrate(settings, seed)
    parameters = {"study": study, "seed": seed}
    given = {"models": models, "params:extraction": extraction}
    planned = compute(["codings"], parameters, inputs=given)["codings"]
    given["codings"] = Codings(items=[coding := planned.primary])
    made = compute(["cells", "design"], parameters, inputs=given)
    return calibrate(settings, seed, coding.rows(made["cells"]), made["design"], coding.codebook)


def report_error_rates(tables: Tables, seed: int, folder: Path, tracker: Tracker) -> str:
    summary = tables["summary"]
    about = summary.iloc[0][["population", "concepts", "samples", "design"]].to_dict()
    about |= {"studies": tables["rates"]["studies"].iloc[0], "seed": seed}
    records = {name: table.to_dict("records") for name, table in tables.items()}
    publish(folder, calibration_page(tables, about), about | records, tables)
    tracker.describe(about)
    for (form, size), table in summary.groupby(["form", "respondents"]):
        rates = table.set_index("use").filter(regex="_(pass|fail)$").stack()
        metrics = {f"{use}.{rate}": value for (use, rate), value in rates.items()}
        params = about | {"form": form, "respondents": size}
        tracker.child(f"{size} respondents, {form}", "calibration", params, metrics)
    tracker.artifacts(folder)
    return f"{calibration_text(tables, about)}\n\nReport: {folder / 'report.html'}"
