"""`init`: a study folder for a survey export."""

import argparse
from pathlib import Path
from typing import Any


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


def _init(args: argparse.Namespace) -> None:
    from reasonpath.init import init_study

    print("\n".join(init_study(args.export, args.out or Path(args.export.stem))))
