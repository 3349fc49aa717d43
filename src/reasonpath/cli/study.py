"""Commands that prepare a study: `init`, `codebook`, `sample`, `coder` and `withdraw`."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reasonpath.cli.audit import STUDY_HELP, audit_parameters
from reasonpath.cli.options import add_run_options, names, positive
from reasonpath.errors import InputError
from reasonpath.pipelines.runner import resolve_parameters, study_key

if TYPE_CHECKING:
    from reasonpath.models.hub import Models
    from reasonpath.pipelines.parameters import RunSettings


def register(commands: Any) -> None:
    init = commands.add_parser("init", help="write a study folder for a survey export")
    init.add_argument(
        "export", type=Path, metavar="EXPORT", help="CSV, TSV, xlsx, SPSS, Stata or Parquet"
    )
    init.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder to write (default: named after the file)",
    )
    init.set_defaults(handler=_init)

    codebook = _command(commands, "codebook", "draft a codebook from the rationales", _codebook)
    codebook.add_argument(
        "--reasons", type=positive, default=8, metavar="N", help="how many to look for (default: 8)"
    )
    codebook.add_argument(
        "--file", type=Path, help="where to write it (default: STUDY/codebook.yml)"
    )
    add_run_options(codebook)

    sample = _command(commands, "sample", "export a blind sample for people to code", _sample)
    sample.add_argument("--size", type=positive, default=100, metavar="N", help="default: 100")
    sample.add_argument("--file", type=Path, help="xlsx or csv (default: STUDY/human_codes.xlsx)")
    sample.add_argument("--seed", type=int, default=0, metavar="N")

    coder = _command(commands, "coder", "score extractors against people's codes", _coder)
    coder.add_argument("--extractor", type=names, metavar="NAME,...", help="default: embedded")
    add_run_options(coder)

    withdraw = _command(
        commands, "withdraw", "erase the study's `withdrawn` respondents", _withdraw
    )
    withdraw.add_argument("--out", metavar="DIR", help="an output folder that MLflow does not know")


def _command(commands: Any, name: str, purpose: str, handler: Any) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=purpose)
    parser.add_argument("study", metavar="STUDY", help=STUDY_HELP)
    parser.set_defaults(handler=handler)
    return parser


def _init(args: argparse.Namespace) -> None:
    from reasonpath.init import init_study

    print("\n".join(init_study(args.export, args.out or Path(args.export.stem))))


def _codebook(args: argparse.Namespace) -> None:
    from reasonpath.files import write_text
    from reasonpath.reasons.draft import draft_codebook
    from reasonpath.stats.seeds import rng_for
    from reasonpath.study import load

    study = load.open_study(args.study)
    path = _new_file(args, "codebook.yml")
    rationales, design = load.split_roles(study).rationales, study.design
    with _models(args) as (models, run):
        # The embedded default is too small to name a theme; a model that the user chose is not.
        chosen = models.settings.extractor or models.settings.simulator
        chat = models.chat("extractor") if chosen.model else None
        embedder, rng = models.embedder(design.language), rng_for(run.seed, "codebook")
        write_text(path, draft_codebook(rationales, design, embedder, chat, args.reasons, rng))
    print(f"Wrote {path}, without seeing any rating. Read it and mend the wording.")
    if path.resolve() not in study.codebook_paths:
        print(f"To use it, set `codebook: {path.name}` in study.yml.")


def _sample(args: argparse.Namespace) -> None:
    from reasonpath.reasons.codebook import load_codebook
    from reasonpath.reasons.review import export_blind_sample
    from reasonpath.stats.seeds import rng_for
    from reasonpath.study import load

    study = load.open_study(args.study)
    path, rng = _new_file(args, "human_codes.xlsx"), rng_for(abs(args.seed), "blind sample")
    rationales, codebook = (
        load.split_roles(study).rationales,
        load_codebook(study.codebook_paths[0]),
    )
    count = export_blind_sample(rationales, study.design, codebook, args.size, rng, path)
    print(
        f"Wrote {count} answers to {path}. Once coded, add `human_codes: {path.name}` to study.yml."
    )


def _coder(args: argparse.Namespace) -> None:
    from reasonpath.columns import CELL
    from reasonpath.pipelines.intake import read_study
    from reasonpath.reasons.codings import Codebooks, choose_codings, code_people
    from reasonpath.reasons.quality import score_coder

    intake = read_study(args.study)
    if intake.human_codes.empty:
        raise InputError(
            "study.yml names no coded rows under `human_codes`. Export some with "
            "`reasonpath sample`, have people code them, and name the file there."
        )
    design, codebook, supplied = intake.design, intake.codebooks.items[0], intake.supplied
    labelled = intake.roles.rationales.merge(intake.human_codes[CELL])
    with _models(args) as (models, run):
        settings = run.extraction
        coders = list(supplied["coder"].unique())
        for coding in choose_codings(
            Codebooks(items=[codebook]), coders, design, models, settings
        ).items:
            if coding.varies == "question":
                continue
            coded = code_people(coding, labelled, supplied, design, models, settings)
            scores = score_coder(coded, intake.human_codes, codebook)
            table = scores.to_string(index=False, float_format="{:.3f}".format, na_rep="-")
            print(f"{coding.name} ({coding.coder_model})\n{table}\n")


def _withdraw(args: argparse.Namespace) -> None:
    from reasonpath.withdrawal import withdraw

    print("\n".join(withdraw(args.study, args.out)))


def _new_file(args: argparse.Namespace, name: str) -> Path:
    """In the study's folder, or for a bundled recipe in this one."""
    folder = Path(study_key(args.study))
    path = args.file or (folder / name if folder.is_absolute() else Path(name))
    if path.exists():
        raise InputError(f"{path} exists, and is left as it is. Name another with --file.")
    return path


@contextmanager
def _models(args: argparse.Namespace) -> Iterator[tuple["Models", "RunSettings"]]:
    """The models of the study's audit, on the same store, so that each reuses the other's work."""
    from reasonpath.models.hub import Models
    from reasonpath.parallel import cluster
    from reasonpath.pipelines.parameters import REPLY_STORE

    run = resolve_parameters(audit_parameters(args))
    store = Path(str(run.out), REPLY_STORE)
    with cluster(run.scheduler), Models(run.models, store, run.seed) as models:
        yield models, run
