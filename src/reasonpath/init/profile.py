"""What each column of an export seems to hold."""

import re
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from reasonpath.init.scales import Scale, guess_scale
from reasonpath.readers.table import Table, fold_name
from reasonpath.study.column import Column
from reasonpath.study.numeric import split_label
from reasonpath.study.texts import mask_contacts

Kind = Literal["empty", "scale", "number", "category", "multi-select", "text", "other"]

_MARKERS = ["NA", "N/A", "#N/A", "#NULL!", "NULL", "NaN", "nan"]
_MOST_CATEGORIES = 20
_WITHHELD = {
    "contact or location": r"e ?mail|(tele|cell)?phone|mobile( number| no)?$|whatsapp|address"
    r"|street|(first|last|full|sur|user|your|recipient) ?name|^name$|zip|post(al)? ?code"
    r"|pin ?code|ip|latitude|longitude|lat|lon|lng|gps|location|city(?! tier)|town|contact"
    r"|birth ?(date|day)|date of birth|dob|external (data )?reference",
    "sensitive": r"race|racial|ethnic\w*|religio\w+|caste|politic\w+|party|vote[ds]?|sexual\w*"
    r"|disab\w+|diagnos\w+|health condition|trade union|criminal|immigra\w+",
    "platform": r"^((start|end|recorded) ?date|time ?stamp|status|progress|duration.*|finished"
    r"|distribution channel|user language|response set|collector id|custom data.*)$",
}
_CONTACT_VALUE = r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(\.\d{1,3}){3}|\+\d[\d ()-]{7,}"
_OPEN_QUESTION = r"why|reason\w*|rationale|comments?|notes?|explain|describe|feedback|verbatim"


@dataclass(eq=False)
class Profile:
    name: str
    words: str  # its name and question, in lower case
    position: int
    answers: Column
    kind: Kind = "other"
    scale: Scale | None = None
    separator: str | None = None
    withheld: str | None = None  # why it gets no role
    contacts: int = 0

    @property
    def given(self) -> pd.Series:
        return self.answers.values[~self.answers.blank]

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.words))


def missing_markers(table: Table) -> list[str]:
    """Words such as NA that stand among numbers, and so are the exporter's word for a blank."""
    found: set[str] = set()
    for name in table.frame:
        answers = table.frame[name].drop_duplicates()
        marked = answers.isin(_MARKERS)
        if answers[~marked].str.fullmatch(r"[-\d.,]*").all():
            found.update(answers[marked])
    return sorted(found)


def profile_columns(table: Table, missing: list[str]) -> list[Profile]:
    return [_profile(table, name, n, missing) for n, name in enumerate(table.frame)]


def _profile(table: Table, name: str, position: int, missing: list[str]) -> Profile:
    column = Column.read(table, name)
    spaced = fold_name(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name))
    words = f"{spaced} {fold_name(table.questions.get(name, ''))}".strip()
    profile = Profile(name, words, position, column.without(column.values.isin(missing)))
    profile.scale = guess_scale(profile.answers)
    profile.separator = None if profile.scale else _separator(profile.given)
    profile.kind = _kind(profile)
    profile.withheld = _withheld(profile, spaced)
    if profile.kind == "text":
        profile.contacts = int((mask_contacts(profile.given) != profile.given).sum())
    return profile


def _kind(profile: Profile) -> Kind:
    given = profile.given
    if given.empty:
        return "empty"
    if profile.scale:
        return "scale"
    if given.str.fullmatch(r"-?\d+([.,]\d+)?").mean() > 0.9:
        return "number"
    distinct, wordy = (
        given.nunique(),
        given.str.contains(r"[^\W\d]\S*\s+\S*[^\W\d]|[^ -~]{4}").mean(),
    )
    varied = distinct > len(given) / 2 or distinct > _MOST_CATEGORIES
    if profile.separator and not (profile.mentions(_OPEN_QUESTION) and distinct > len(given) / 4):
        return "multi-select"
    if (varied and wordy > 0.3) or (profile.mentions(_OPEN_QUESTION) and (varied or wordy)):
        return "text"
    return "other" if varied else "category"


def _separator(given: pd.Series) -> str | None:
    """What separates answers that are combinations of a few options."""
    distinct = given.drop_duplicates()
    for separator in (";", "|", ","):
        lists = distinct[distinct.str.contains(separator, regex=False)]
        if len(lists) < 2 or len(distinct) > 5000:
            continue
        options = distinct.str.split(separator, regex=False).explode().str.strip().value_counts()
        numbered = all(split_label(option)[0] > 0 for option in distinct)
        if len(options) <= min(2 * _MOST_CATEGORIES, len(distinct)) and not numbered:
            return separator if (options > 1).mean() > 0.5 else None
    return None


def _withheld(profile: Profile, name: str) -> str | None:
    if profile.kind != "empty" and profile.given.str.fullmatch(_CONTACT_VALUE).mean() > 0.5:
        return "contact or location"
    # "How likely are you to buy this phone?" asks for no phone number.
    is_answer = profile.kind == "scale" or (
        profile.kind == "text" and profile.mentions(_OPEN_QUESTION)
    )
    for reason, pattern in _WITHHELD.items():
        if is_answer and reason == "contact or location" and len(profile.words.split()) > 1:
            continue
        if re.search(rf"\b(?:{pattern})\b", name) or profile.mentions(pattern):
            return reason
    return None
