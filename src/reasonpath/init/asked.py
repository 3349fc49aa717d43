"""The roles of the questions that were asked about each concept."""

import re

from reasonpath.init.layout import Question
from reasonpath.init.vocabulary import AGAINST, FOR, INTENT, LIKING, NUMBER, RATING
from reasonpath.readers.table import listed

_MOST_OPTIONS = 12


class Asked:
    """The main rating, the other closed questions, and the open ones."""

    def __init__(self, questions: list[Question]) -> None:
        self.outcome, self.doubt = _main_rating(questions)
        others = [one for one in questions if one is not self.outcome]
        self.ratings = [one for one in others if one.kind == "scale" and one.scale]
        self.numbers = [one for one in others if one.kind == "number" and _all_numbers(one)]
        self.choices = [one for one in others if _has_options(one)]
        texts = [one for one in others if one.kind == "text" and not one.mentions("specify|other")]
        self.sides = {one: side for one in texts if (side := _side(one))}
        plain = [one for one in texts if one not in self.sides]
        self.explains = self._explained(plain)
        self.rationale = [one for one in plain if one not in self.explains]
        used = [self.outcome, *self.ratings, *self.numbers, *self.choices, *texts]
        self.questions = [one for one in questions if one in used]

    @property
    def texts(self) -> list[Question]:
        return [*self.rationale, *self.sides, *self.explains]

    @property
    def intermediate(self) -> list[Question]:
        """The other ratings that a readout can take as the numbers that they are."""
        scales = ((one, one.scale) for one in self.ratings)
        return [one for one, own in scales if own and own.is_numbered and not own.dont_know]

    def _explained(self, texts: list[Question]) -> dict[Question, Question]:
        """Where several texts each follow a rating of their own, those of the other ratings."""
        ratings = [*filter(None, [self.outcome]), *self.ratings]
        follows = {a: b for a in texts for b in ratings if a.position == b.position + 1}
        return {a: b for a, b in follows.items() if len(follows) > 1 and b is not self.outcome}


def _main_rating(questions: list[Question]) -> tuple[Question | None, str | None]:
    scales = [one for one in questions if one.kind == "scale" and one.scale]
    closed = [one for one in questions if one.kind not in ("text", "empty")]
    for among, pattern in ((scales, INTENT), (scales, LIKING), (closed, RATING), (scales, ".+")):
        found = [one for one in among if one.mentions(pattern)]
        if len(found) > 1:
            names = listed(one.name for one in found)
            return found[0], f"The main rating could be any of {names}. Name the right one."
        if found:
            return found[0], None
    if sliders := [one for one in questions if one.kind == "number" and one.scale]:
        return sliders[0], f"'{sliders[0].name}' may be a rating or a quantity. Check it."
    return None, "No column of ratings was found. Name it, and give its scale."


def _side(question: Question) -> str | None:
    words = question.columns[0].words
    rest, against = re.subn(rf"\b(?:{AGAINST})\b", "", words)
    liked = bool(re.search(rf"\b(?:{FOR})\b", rest)) and not question.mentions("why|would you like")
    return None if bool(against) == liked else "for" if liked else "against"


def _all_numbers(question: Question) -> bool:
    return bool(question.answers.values.str.fullmatch(f"(?:{NUMBER})?").all())


def _has_options(question: Question) -> bool:
    if question.kind == "multi-select":
        return True
    given = question.answers.values[~question.answers.blank]
    return question.kind == "category" and 1 < given.nunique() <= _MOST_OPTIONS
