"""Reading a file that a study names, downloading it first where it is public."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from reasonpath.errors import InputError
from reasonpath.readers import Table, load_table
from reasonpath.study.spec import Download, Source

DATA_VARIABLE = "REASONPATH_DATA"
_TIMEOUT_SECONDS = 30


def load_source(source: Source, expect: Collection[str] = ()) -> Table:
    if source.download is None:
        return load_table(Path(source.file), source, expect)
    own_copy = Path(os.environ.get(DATA_VARIABLE, "")) / source.file
    is_own = bool(os.environ.get(DATA_VARIABLE)) and own_copy.is_file()
    path = own_copy if is_own else _download(source, source.download)
    if hashlib.sha256(path.read_bytes()).hexdigest() == source.download.sha256.lower():
        return load_table(path, source, expect)
    if not is_own:
        _discard_if_misshapen(path, source, source.download, expect)
    table = load_table(path, source, expect)
    table.notes.append(
        f"{path} does not have the checksum that the study expects. "
        "Results may differ from those of the published file."
    )
    return table


def _download(source: Source, download: Download) -> Path:
    import pooch

    key = hashlib.sha256(f"{download.url} {download.sha256}".encode()).hexdigest()[:12]
    path = Path(pooch.os_cache("reasonpath")) / "data" / f"{key}-{Path(source.file).name}"
    if not download.url.startswith(("https://", "http://")):
        raise _unavailable(source, download, "it is not an http or https address")
    try:
        # The checksum is compared afterwards: a copy that differs only in form is still of use.
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        pooch.get_logger().setLevel("WARNING")
        pooch.retrieve(download.url, None, path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        raise _unavailable(source, download, cause) from None
    return path


def _discard_if_misshapen(
    path: Path, source: Source, download: Download, expect: Collection[str]
) -> None:
    try:
        fits = load_table(path, source, expect).frame.shape == download.shape
    except InputError:
        fits = False
    if not fits:
        path.unlink()
        raise _unavailable(source, download, "what arrived has another checksum and shape")


def _unavailable(source: Source, download: Download, cause: str) -> InputError:
    folder = os.environ.get(DATA_VARIABLE)
    place = (
        f"save it as {Path(folder) / source.file}"
        if folder
        else f"save it as FOLDER/{source.file} and set {DATA_VARIABLE}=FOLDER"
    )
    return InputError(
        f"Could not download {source.file} ({cause}). Get it from {download.url}, then {place}."
    )
