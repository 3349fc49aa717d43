"""Commands that start a study, and that erase people from it: `init` and `withdraw`."""

import argparse
from pathlib import Path
from typing import Any

from reasonpath.cli.audit import STUDY_HELP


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


def _withdraw(args: argparse.Namespace) -> None:
    from reasonpath.withdrawal import withdraw

    print("\n".join(withdraw(args.study, args.out)))
