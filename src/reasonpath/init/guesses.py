"""The likely role of each column."""

import re
from collections.abc import Callable

import pandas as pd

from reasonpath.init.asked import Asked
from reasonpath.init.evidence import runs_with, tone
from reasonpath.init.layout import Layout, Question
from reasonpath.init.profile import Profile
from reasonpath.init.shape import numbers_the_rows
from reasonpath.init.vocabulary import DESCRIPTOR, INTENT, LIKING, ORDER, RANK, RATING
from reasonpath.readers.table import fold, fold_name
from reasonpath.study.numeric import numbered

_MINOR = re.compile(r"(<|under|less than|younger than) ?1[68]\b.*|1[0-7] (or|and) (under|younger)")
_FILE = r"(?i)https?://\S+|.+\.(png|jpe?g|gif|webp|svg|pdf|mp[34]|mov|html?)"
_TICKS = {"0", "1", "true", "false", "yes", "no", "selected", "not selected"}


class Guesses:
    """Each guess takes its columns from those still free, so that none has two roles."""

    def __init__(self, profiles: list[Profile], layout: Layout) -> None:
        self.layout = layout
        placed = set(layout.placed)
        self.free = [one for one in profiles if not one.withheld and one not in placed]
        self.weight = self._take(lambda one: one.words in ("weight", "weights", "wt", "wgt"))
        self.attention = self._take(
            lambda one: one.mentions(r"attention (check|test)|^attention|attn|trap|red herring")
        )
        self.of_concept = self._take_all(self._describes_the_concept)
        self.pick, self.labels = self._take_pick()
        questions = layout.blocks or self._take_questions()
        places = [one for one in questions if self._gives_places(one)]
        self.rank = next((one for one in places if one.mentions(RANK)), None)
        self.order = self._order([one for one in places if one is not self.rank])
        self.asked = Asked([one for one in questions if one not in places])
        used = [self.rank, self.order, *self.asked.questions]
        self.questions = [one for one in questions if one in used]
        self.descriptors = self._take_all(
            lambda one: self._is_trait(one) and one.mentions(DESCRIPTOR)
        )
        self.context = self._take_all(self._is_context)
        self._drop_ticks()
        self.free += self.of_concept
        self.free += [c for one in questions if one not in self.questions for c in one.columns]

    @property
    def minors(self) -> tuple[str, list[str]] | None:
        for column in self.descriptors:
            answers = [one for one in column.given.unique() if _MINOR.fullmatch(fold(one))]
            if answers and column.mentions("age|old"):
                return column.name, answers
        return None

    @property
    def unrated(self) -> list[str]:
        """Values in the column of concepts that nobody rated, such as a welcome page."""
        concept, outcome = self.layout.concept, self.asked.outcome
        if concept is None or outcome is None:
            return []
        rated = set(map(fold, concept.answers.values[~outcome.answers.blank].unique()))
        return [name for name in self.layout.concepts if fold(name) not in rated]

    @property
    def direction(self) -> int:
        """1 if the texts or the final pick show that higher is better, -1 for lower, or else 0."""
        outcome = self.asked.outcome
        if outcome is None or outcome.scale is None:
            return 0
        numbers = numbered(outcome.answers.without(outcome.answers.among(outcome.scale.dont_know)))
        signs = [tone(one.answers.values) for one in self.asked.rationale]
        signs += [self._picked(self.pick)] if self.pick else []
        found = {runs_with(numbers, one) for one in signs} - {0}
        return found.pop() if len(found) == 1 else 0

    def _picked(self, pick: Profile) -> pd.Series:
        layout, keys = self.layout, {answer: key for key, answer in self.labels.items()}
        chosen = pd.concat(
            [pick.answers.values] * (len(layout.slots or layout.concepts) if layout.blocks else 1),
            ignore_index=True,
        ).map(keys)
        blocks = pd.Series(layout.concepts).repeat(len(pick.answers.values)).reset_index(drop=True)
        shown = layout.concept.answers.values if layout.concept else blocks
        return (chosen == shown).astype(float).where(chosen.notna())

    def _take(self, fits: Callable[[Profile], bool]) -> Profile | None:
        closed = (one for one in self.free if one.kind not in ("empty", "text"))
        found = next(filter(fits, closed), None)
        self.free = [one for one in self.free if one is not found]
        return found

    def _take_all(self, fits: Callable[[Profile], bool]) -> list[Profile]:
        found = [one for one in self.free if fits(one)]
        self.free = [one for one in self.free if one not in found]
        return found

    def _describes_the_concept(self, column: Profile) -> bool:
        """It has one value for each concept, as its text, its price or its image does."""
        concept = self.layout.concept
        if concept is None or self.layout.blocks or column.given.nunique() < 2:
            return False
        enough = len(column.given) > 4 * len(self.layout.concepts)
        return (
            enough and column.follows(concept.columns[0]) and not column.named(f"{ORDER}|{RATING}")
        )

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
        if not is_choice and column.named(f"{ORDER}|first|shown|group|block"):
            return {}
        keys = {fold_name(key): key for key in self.layout.concepts}
        answers = column.given.unique()
        found = {
            keys[word]: answer
            for answer in answers[:50]
            for word in (fold_name(answer), fold_name(answer).rpartition(" ")[2])
            if word in keys and (is_choice or not word.isdigit())
        }
        return found if len(found) >= len(answers) - 1 else {}

    def _take_questions(self) -> list[Question]:
        """In a long table, what changes between one person's rows was asked about the concept."""
        if self.layout.repeats_people:
            columns = self._take_all(lambda one: not self._same_for_a_person(one))
        else:
            columns = self._take_all(
                lambda one: (
                    (one.kind in ("scale", "text") or one.named(RATING))
                    and not (one.mentions(DESCRIPTOR) and not one.mentions(INTENT))
                )
            )
        return [Question(one.name, [one]) for one in columns]

    def _gives_places(self, question: Question) -> bool:
        """The order shown or a ranking, which would pass for a rating."""
        if question.mentions(RANK) or all(
            one.named(ORDER) and not one.named(RATING) for one in question.columns
        ):
            return True
        return numbers_the_rows(question.answers.values, self._people(question))

    def _order(self, places: list[Question]) -> Question | None:
        for one in places:
            given = one.answers.values[~one.answers.blank]
            varies = self.layout.blocks or self.layout.repeats_people
            if varies and one.mentions(ORDER) and given.str.fullmatch("[1-9][0-9]*").all():
                return one
        listing = self._take(lambda one: one.named(ORDER) and self._lists_concepts(one))
        return Question(listing.name, [listing]) if listing else None

    def _lists_concepts(self, column: Profile) -> bool:
        keys = [key.lower() for key in self.layout.concepts]
        counts = [sum(key in value.lower() for key in keys) for value in column.given.unique()]
        return min(counts) > 1

    def _people(self, question: Question) -> pd.Series:
        respondent = self.layout.respondent
        if respondent and not self.layout.blocks:
            return respondent.answers.values
        return pd.Series(question.answers.rows)

    def _same_for_a_person(self, column: Profile) -> bool:
        respondent = self.layout.respondent
        return not (respondent and self.layout.repeats_people) or column.follows(respondent, 0.02)

    def _is_trait(self, column: Profile) -> bool:
        answered = column.answers.blank.mean() < 0.5 and column.given.nunique() > 1
        is_closed = column.kind in ("scale", "number", "category", "multi-select")
        is_bookkeeping = column.named(f"id|{ORDER}") or column.given.str.fullmatch(_FILE).any()
        return answered and is_closed and not is_bookkeeping and self._same_for_a_person(column)

    def _is_context(self, column: Profile) -> bool:
        """Simulators see these, so nothing that follows the concepts or may be a rating of one."""
        first = min((one.position for q in self.questions for one in q.columns), default=0)
        rates = column.kind == "scale" and column.mentions(f"{INTENT}|{LIKING}|rating")
        alike = any(one.pattern and _fits(one.pattern, column.name) for one in self.layout.blocks)
        return self._is_trait(column) and column.position < first and not (rates or alike)

    def _drop_ticks(self) -> None:
        """A multi-select question's column for each option says again what its own column does."""
        lists = [one for one in (*self.descriptors, *self.context) if one.kind == "multi-select"]
        for chosen in (self.descriptors, self.context):
            ticks = [one for one in chosen if any(_ticks_one_of(one, other) for other in lists)]
            chosen[:] = [one for one in chosen if one not in ticks]
            self.free += ticks


def _fits(pattern: str, name: str) -> bool:
    before, _, after = pattern.partition("{concept}")
    return name.startswith(before) and name.endswith(after)


def _ticks_one_of(column: Profile, listing: Profile) -> bool:
    values = set(map(fold, column.given.unique()))
    return column.name.startswith(listing.name) and column is not listing and values <= _TICKS
