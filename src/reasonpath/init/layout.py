"""Where an export's respondents, concepts and questions are."""

from dataclasses import dataclass, field
from functools import cached_property

from reasonpath.init.profile import Profile
from reasonpath.init.scales import Scale, guess_scale
from reasonpath.study.column import Column


@dataclass(eq=False)
class Question:
    """Something asked about each concept: one column of a long table, several of a wide one."""

    name: str
    columns: list[Profile]
    pattern: str | None = None

    @property
    def kind(self) -> str:
        kinds = [str(one.kind) for one in self.columns if one.kind != "empty"] or ["empty"]
        return "text" if "text" in kinds and "scale" not in kinds else max(kinds, key=kinds.count)

    @property
    def position(self) -> int:
        return self.columns[0].position

    @cached_property
    def answers(self) -> Column:
        """Every concept's answers together: one concept may lack a point or an option."""
        first = self.columns[0]
        stacked = Column.read(first.answers.table, *(one.name for one in self.columns))
        return stacked.without(stacked.values.isin(first.missing))

    @cached_property
    def scale(self) -> Scale | None:
        return guess_scale(self.answers, slider=True)

    @property
    def wording(self) -> str:
        return self.columns[0].wording

    def mentions(self, pattern: str) -> bool:
        return all(one.mentions(pattern) for one in self.columns)


@dataclass
class Layout:
    respondent: Profile | None
    concepts: list[str]
    concept: Question | None = None  # the column, or each slot's, that names the concept
    blocks: list[Question] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)  # by the key of study.yml

    @property
    def placed(self) -> list[Profile]:
        questions = [*self.blocks, *filter(None, [self.concept])]
        return [*filter(None, [self.respondent]), *(c for one in questions for c in one.columns)]

    @property
    def repeats_people(self) -> bool:
        return bool(self.respondent and not self.blocks and not self.respondent.given.is_unique)
