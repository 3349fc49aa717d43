"""The likely role of each column."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd

from reasonpath.init.layout import Layout, Question
from reasonpath.init.profile import Profile
from reasonpath.readers.table import fold

INTENT = r"intent\w*|pi|buy|purchase|likely|likelihood|try"
LIKING = r"liking|like|preference|appeal\w*|overall|enjoy\w*|satisf\w+"
_DESCRIPTOR = (
    r"age|old are you|gender|sex|education|income|employ\w+|occupation|children|household|marital"
    r"|region|country|tier|languages?|urban\w*|area|bfi|openness|conscientiousness|extraversion"
    r"|agreeableness|neuroticism"
)
_MINOR = re.compile(r"(<|under|less than|younger than) ?1[68]\b.*|1[0-7] (or|and) (under|younger)")

Item = TypeVar("Item")


class Guesses:
    """Each guess takes its columns from those still free, so that none has two roles."""

    def __init__(self, profiles: list[Profile], layout: Layout) -> None:
        self.layout = layout
        placed = [layout.respondent, layout.concept, *(c for q in layout.blocks for c in q.columns)]
        taken = {one.name for one in placed if one}
        self.free = [one for one in profiles if not one.withheld and one.name not in taken]
        self.weight = self._take(lambda one: one.words in ("weight", "weights", "wt", "wgt"))
        self.attention = self._take(lambda one: one.mentions(r"attention|attn|trap|red herring"))
        self.order = self._take(lambda one: one.mentions(r"order|position|rotation|sequence"))
        self.pick, self.labels = self._take_pick()
        questions = layout.blocks or self._take_questions()
        self.rank = _first(questions, lambda one: one.mentions(r"rank\w*"))
        scales = [one for one in questions if one.kind == "scale" and one is not self.rank]
        self.outcome = _likeliest_outcome(scales) or _first(questions, _asks_for_rating)
        self.intermediate = [one for one in scales if one is not self.outcome and _numbered(one)]
        self.rationale = [one for one in questions if one.kind == "text"]
        used = [self.rank, self.outcome, *self.intermediate, *self.rationale]
        self.questions = [one for one in questions if one in used]
        self.free += [c for one in questions if one not in self.questions for c in one.columns]
        self.descriptors = self._take_all(
            lambda one: self._is_trait(one) and one.mentions(_DESCRIPTOR)
        )
        self.context = self._take_all(lambda one: self._is_trait(one) and self._asked_before(one))

    @property
    def minors(self) -> tuple[str, list[str]] | None:
        for column in self.descriptors:
            answers = [one for one in column.given.unique() if _MINOR.fullmatch(fold(one))]
            if answers and column.mentions("age|old"):
                return column.name, answers
        return None

    def _take(self, fits: Callable[[Profile], bool]) -> Profile | None:
        found = _first(self.free, lambda one: one.kind not in ("empty", "text") and fits(one))
        self.free = [one for one in self.free if one is not found]
        return found

    def _take_all(self, fits: Callable[[Profile], bool]) -> list[Profile]:
        found = [one for one in self.free if fits(one)]
        self.free = [one for one in self.free if one not in found]
        return found

    def _take_pick(self) -> tuple[Profile | None, dict[str, str]]:
        """The column whose answers name the most concepts, and how it spells them."""
        named = {one.name: self._concepts_named(one) for one in self.free}
        most = max(map(len, named.values()), default=0)
        pick = self._take(lambda one: len(named[one.name]) == most > 1)
        self.free = [one for one in self.free if len(named[one.name]) < 2]
        return pick, named[pick.name] if pick else {}

    def _concepts_named(self, column: Profile) -> dict[str, str]:
        is_choice = column.mentions(r"pick|choice|choose|chosen|winner|prefer\w*|favou?rite")
        if not self._same_for_a_person(column) or (column.kind != "category" and not is_choice):
            return {}
        keys, answers = {fold(key): key for key in self.layout.concepts}, column.given.unique()
        found = {
            keys[word]: answer
            for answer in answers[:50]
            for word in (fold(answer), fold(answer).split()[-1])
            if word in keys and (is_choice or not word.isdigit())
        }
        return found if len(found) >= len(answers) - 1 else {}

    def _take_questions(self) -> list[Question]:
        """In a long table, what changes between one person's rows was asked about the concept."""
        respondent = self.layout.respondent
        if respondent and not respondent.given.is_unique:
            columns = self._take_all(lambda one: not self._same_for_a_person(one))
        else:
            columns = self._take_all(
                lambda one: one.kind in ("scale", "text") and not one.mentions(_DESCRIPTOR)
            )
        return [Question(one.name, [one]) for one in columns]

    def _same_for_a_person(self, column: Profile) -> bool:
        if self.layout.respondent is None or self.layout.blocks:
            return True
        people = self.layout.respondent.answers.values[~column.answers.blank]
        pairs = pd.DataFrame({"person": people, "answer": column.given}).drop_duplicates()
        return bool(len(pairs) <= 1.02 * people.nunique())

    def _is_trait(self, column: Profile) -> bool:
        answered = column.answers.blank.mean() < 0.5 and column.given.nunique() > 1
        is_closed = column.kind in ("scale", "number", "category", "multi-select")
        in_a_block = any(column in block.columns for block in self.layout.blocks)
        is_id = column.mentions("id")
        return (
            answered
            and is_closed
            and not in_a_block
            and not is_id
            and self._same_for_a_person(column)
        )

    def _asked_before(self, column: Profile) -> bool:
        """What follows the concepts may be coloured by them, so it is left for the user to add."""
        first = min((one.position for q in self.questions for one in q.columns), default=0)
        return column.position < first


def _first(items: Sequence[Item], fits: Callable[[Item], bool]) -> Item | None:
    return next(filter(fits, items), None)


def _asks_for_rating(question: Question) -> bool:
    return question.kind != "text" and question.mentions(f"{INTENT}|{LIKING}|rating|score")


def _likeliest_outcome(scales: list[Question]) -> Question | None:
    patterns = (INTENT, LIKING, "rating|score", ".+")
    return next((one for pattern in patterns for one in scales if one.mentions(pattern)), None)


def _numbered(question: Question) -> bool:
    return all(
        one.scale.is_numbered and not one.scale.dont_know for one in question.columns if one.scale
    )
