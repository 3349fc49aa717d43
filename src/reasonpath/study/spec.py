"""The keys of study.yml."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from reasonpath.readers import FileOptions
from reasonpath.strict import Strict
from reasonpath.study.decision import DecisionSpec
from reasonpath.study.design import (
    Concept,
    Design,
    HardCase,
    PersonaPool,
    Stratum,
    Trait,
)
from reasonpath.study.questions import Names, scale_problem
from reasonpath.study.rules import Rule
from reasonpath.study.tolerances import Tolerances

GENERAL = "general"
GENERAL_CODEBOOK = Path(__file__).parents[1] / "reasons" / "general.yml"
SUPPLIED = "supplied"


class Download(Strict):
    """Where a public file is published, and what it should look like."""

    url: str
    sha256: str
    shape: tuple[int, int] | None = None  # rows and columns, checked if the checksum differs


class Source(FileOptions):
    file: str = Field(min_length=1)
    download: Download | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value


class CodedFile(Source):
    columns: dict[str, str] = {}  # our name or a reason's, to the file's; `reasons` is a pattern
    recode: dict[str, Literal[-1, 0, 1]] = {}


class Panel(CodedFile):
    matched: bool | None = None


class Outcome(Strict):
    column: str
    scale: tuple[int, int]
    question: str
    kind: Literal["intent", "liking"] = "intent"
    labels: dict[int, str] = {}
    reversed: bool = False
    dont_know: Names = []

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if problem := scale_problem(self.scale, self.labels):
            raise ValueError(problem)
        return self


class StudySpec(Strict):
    format: Literal[1]
    name: str = Field(min_length=1)
    about: str = ""
    synthetic: bool = False
    language: str = "en"

    responses: Source
    join: list[Source] = []
    respondent: str | None = None  # without one, a wide table's row number
    concept: str | None = None
    wide: dict[str, str | dict[str, str]] = {}

    descriptors: Names = []
    context: Names = []
    intermediate: Names = []
    rationale: Names = Field(min_length=1)
    rationale_question: str = "Why?"
    outcome: Outcome
    weight: str | None = None
    pick: str | None = None
    rank: str | None = None
    order: str | None = None
    concepts: dict[str, Concept] = Field(min_length=1)

    missing: Names = []
    recode: dict[str, dict[str, str | None]] = {}
    categories: Names = []
    multi_select: dict[str, str] = {}  # a column, and what separates its answers
    exclude: dict[str, Rule] = {}
    withdrawn: Names = []

    codebook: Names = Field(min_length=1)
    coded_reasons: dict[str, CodedFile] = {}
    human_codes: str | None = None
    panels: dict[str, Panel] = {}

    labels: dict[str, str] = {}
    anchors: list[list[str]] = []
    subgroups: Names = []
    strata: list[Stratum] = []
    big_five: dict[Trait, str] = {}
    personas: PersonaPool | None = None
    hard_cases: list[HardCase] = []
    tolerances: Tolerances = Tolerances()
    history: Names = []  # output folders of earlier audits
    decision: DecisionSpec | None = None

    @field_validator("coded_reasons", mode="before")
    @classmethod
    def _name_the_only_coder(cls, value: Any) -> Any:
        one_file = isinstance(value, str) or (isinstance(value, dict) and "file" in value)
        return {SUPPLIED: value} if one_file else value

    @property
    def codebook_paths(self) -> list[Path]:
        return [GENERAL_CODEBOOK if name == GENERAL else Path(name) for name in self.codebook]

    @property
    def features(self) -> list[str]:
        """The names of X, in the order first declared."""
        concepts = self.concepts.values()
        return list(dict.fromkeys(name for concept in concepts for name in concept.features))

    @property
    def roles(self) -> dict[str, str]:
        """Each declared column's name in the tables, such as `D:age` for `age`."""
        groups = zip(
            "XMKD", (self.features, self.intermediate, self.context, self.descriptors), strict=True
        )
        return {name: f"{role}:{name}" for role, names in groups for name in names}

    @property
    def design(self) -> Design:
        roles = self.roles
        return Design(
            name=self.name,
            synthetic=self.synthetic,
            about=self.about.strip(),
            language=self.language,
            scale=self.outcome.scale,
            question=self.outcome.question,
            kind=self.outcome.kind,
            scale_labels=self.outcome.labels,
            rationale_question=self.rationale_question,
            anchors=self.anchors,
            concepts=self.concepts,
            labels={roles[name]: label for name, label in self.labels.items()},
            multi_select=[roles[name] for name in self.multi_select],
            subgroups=[roles[name] for name in self.subgroups],
            strata=[one.model_copy(update={"column": roles[one.column]}) for one in self.strata],
            big_five={trait: roles[name] for trait, name in self.big_five.items()},
            personas=self.personas,
            hard_cases=self.hard_cases,
            tolerances=self.tolerances,
            history=self.history,
            decision=self.decision,
        )
