"""Asking the simulator. Nothing here ever receives an outcome or the cell's own rationale."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import pandas as pd

from reasonpath.columns import CELL, OK
from reasonpath.errors import InputError
from reasonpath.models.chat import Chat, Reply, Request
from reasonpath.models.hub import Models
from reasonpath.models.prompting import as_data
from reasonpath.reasons.codings import Codebooks
from reasonpath.simulate import prompts, replies
from reasonpath.simulate.arms import SOURCES, VOICES
from reasonpath.simulate.settings import SimulationSettings
from reasonpath.simulate.tasks import Task, tasks_of
from reasonpath.study.answers import ANSWERS, FROM_TEXT
from reasonpath.study.design import Design
from reasonpath.study.kinds import KINDS
from reasonpath.study.kinds.kind import one_of


@dataclass(frozen=True)
class Draw:
    source: str
    respondent: str
    concept: str
    sample: int
    replicate: int  # above 0, a repeat under another seed, or under a `variant` of the prompt
    voice: str
    variant: str = ""
    extra: bool = False
    weight: float = 1.0


def chat_for(source: str, models: Models, settings: SimulationSettings) -> Chat:
    return models.chat(
        settings.reasons_role if SOURCES[source].answer == "reasons" else "simulator"
    )


def first_run(answers: pd.DataFrame) -> pd.DataFrame:
    """The answers that are reported. Those of extra seeds only test the verdict's robustness."""
    return answers[answers["replicate"] == 0]


def other_answers(plan: dict[str, pd.DataFrame], rationales: pd.DataFrame) -> pd.DataFrame:
    """For the cells of arms that use it, what the respondent wrote on the other concepts."""
    users = [name for name in plan["sources"]["source"] if "other_answers" in SOURCES[name].told]
    if users and not rationales["text"].ne("").any():
        raise InputError(
            f"study.yml: the arm {users[0]} needs people's own words (`rationale`). Add the "
            "column, or leave the arm out."
        )
    cells = plan["cells"].loc[plan["cells"]["source"].isin(users), CELL].drop_duplicates()
    written = rationales[rationales["text"] != ""].rename(columns={"concept": "other"})
    pairs = cells.merge(written, on="respondent")
    return pairs[pairs["concept"] != pairs["other"]].reset_index(drop=True)


@dataclass(frozen=True)
class Simulator:
    plan: dict[str, pd.DataFrame]
    others: pd.DataFrame
    design: Design
    codebooks: Codebooks
    settings: SimulationSettings

    def answers(self, models: Models) -> pd.DataFrame:
        rows = []
        for source in self.plan["sources"]["source"]:
            chat = chat_for(source, models, self.settings)
            for task in tasks_of(SOURCES[source], self.design):
                draws = list(self.draws(source, task))
                for draw, reply in zip(draws, self._replies(draws, task, chat), strict=True):
                    rows += self._rows(draw, task, reply)
        return ANSWERS.checked(pd.DataFrame(rows).assign(same_frame=True, drawn=True))

    def draws(self, source: str, task: Task) -> Iterator[Draw]:
        samples = self.plan["sources"].set_index("source").at[source, "samples"]
        voices = list(VOICES) if SOURCES[source].voices else [""]
        for person, concept, extra, weight in self._cells(source, task).itertuples(index=False):
            variants = enumerate(self._variants(task, person, extra))
            for (replicate, variant), sample in product(variants, range(samples * len(voices))):
                voice = voices[sample % len(voices)]
                yield Draw(
                    source, person, concept, sample, replicate, voice, variant, extra, weight
                )

    def request(self, draw: Draw, task: Task, candidates: str = "") -> Request:
        concepts = [draw.concept] if draw.concept else self._seen[draw.respondent]
        system, question, fields = self._wording(draw, task, candidates)
        cell = [draw.source, draw.respondent, draw.concept, draw.variant or draw.replicate]
        return Request(
            system=prompts.reworded(system) if draw.variant == prompts.REWORDED else system,
            user="\n\n".join(filter(None, [self._person(draw), question])),
            cell=json.dumps(cell + [task.question] * (task.question != self.design.asked)),
            sample=draw.sample,
            about=(draw.respondent,),
            temperature=self.settings.temperature,
            max_tokens=self.settings.max_tokens + 15 * len(fields),
            sentences=None if fields else 2,
            schema=prompts.object_schema(fields) if fields else None,
            images=tuple(filter(None, (self.design.concepts[key].image for key in concepts))),
        )

    def _cells(self, source: str, task: Task) -> pd.DataFrame:
        cells, asked = self.plan["cells"], self.plan["asked"]
        cells = cells.loc[cells["source"] == source, [*CELL, "extra", "weight"]]
        if self.design.questions[task.question].scope == "set":
            cells = cells.drop_duplicates("respondent").assign(concept="")
        return cells.merge(asked.loc[asked["question"] == task.question, CELL])

    def _variants(self, task: Task, person: str, extra: bool) -> list[str]:
        """One for each replicate. Only the main question is repeated, and only for twins."""
        design = self.design
        if extra or task.question not in (design.asked, *design.open_ends):
            return [""]
        variants = [""] * (1 + self.settings.extra_seeds)
        if self.settings.sensitivity and person in self._probed:
            variants += [prompts.REWORDED] + [prompts.REVERSED] * (task.how == "form")
        return variants

    def _wording(self, draw: Draw, task: Task, candidates: str) -> tuple[str, str, dict[str, Any]]:
        """The system prompt, the question, and the fields of the JSON reply if there is one."""
        design, question = self.design, self.design.questions[task.question]
        if task.how == "reasons":
            codebook = self.codebooks.of(task.question)
            system = prompts.analyst_system(design.on(task.question), draw.concept, codebook)
            fields = dict.fromkeys(codebook.core, one_of(list(prompts.SIGNS)))
            return system, prompts.reasons_question(codebook, candidates), fields
        if draw.concept:
            system = prompts.respondent_system(design, draw.concept)
        else:
            system = prompts.all_products_system(design, self._seen[draw.respondent])
        if task.how == "form":
            shown = (
                prompts.reversed_scale(question) if draw.variant == prompts.REVERSED else question
            )
            form = KINDS[question.kind].form(shown)
            return system, f"{question.question}\n{form.instruction}", form.fields
        why = [design.questions[task.also].question] if task.also else []
        return system, prompts.text_question(design, question.question, *why), {}

    def _replies(self, draws: list[Draw], task: Task, chat: Chat) -> list[Reply]:
        label = draws[0].source if draws else ""
        label += f" on {task.question}" * (task.question != self.design.asked)
        parse = partial(self._parsed, task)
        if task.how != "reasons" or not self.settings.staged:
            return chat.complete([self.request(draw, task) for draw in draws], parse, label)
        first = [self._candidates_request(draw, task) for draw in draws]
        notes = chat.complete(first, lambda _, text: replies.words(text), f"{label} candidates")
        asked = [
            self.request(draw, task, note.text)
            for draw, note in zip(draws, notes, strict=True)
            if note.status == OK
        ]
        second = iter(chat.complete(asked, parse, label))
        return [next(second) if note.status == OK else note for note in notes]

    def _candidates_request(self, draw: Draw, task: Task) -> Request:
        user = "\n\n".join(filter(None, [self._person(draw), prompts.CANDIDATES_QUESTION]))
        return replace(self.request(draw, task), user=user, schema=None, sentences=3)

    def _parsed(self, task: Task, _: Request, text: str) -> dict[str, Any]:
        if task.how == "form":
            return replies.stated(text, self.design.questions[task.question])
        if task.how == "reasons":
            return replies.reasons(text, self.codebooks.of(task.question))
        return replies.words(text)

    def _rows(self, draw: Draw, task: Task, reply: Reply) -> list[dict[str, Any]]:
        row = vars(draw) | {"question": task.question, "status": reply.status}
        value = dict(reply.value) if reply.status == OK else {}
        if value and draw.variant == prompts.REVERSED:
            value["number"] = sum(self.design.scale) - value["number"]
        if task.how != "words":
            return [row | value]
        rating = row | {"rated_by": FROM_TEXT}
        return [rating, row | value | {"question": task.also}] if task.also else [rating | value]

    def _person(self, draw: Draw) -> str:
        told = SOURCES[draw.source].told
        portrait = self._portraits[draw.respondent]
        facts = "\n".join(filter(None, (portrait.get(part) for part in told)))
        parts = [as_data("person", facts) if facts else ""]
        if "other_answers" in told and (own := self._others.get((draw.respondent, draw.concept))):
            parts.append(f"What you wrote about other products:\n{as_data('answers', own)}")
        return "\n".join(filter(None, [*parts, VOICES.get(draw.voice)]))

    @cached_property
    def _portraits(self) -> dict[str, dict[str, str]]:
        return self.plan["portraits"].set_index("respondent").to_dict("index")

    @cached_property
    def _probed(self) -> set[str]:
        return set(self.plan["portraits"]["respondent"][: self.settings.sensitivity_respondents])

    @cached_property
    def _seen(self) -> dict[str, list[str]]:
        """The concepts that people chose among: never a new one, which would change the choice."""
        cells = self.plan["cells"].drop_duplicates(CELL)
        cells = cells[~cells["concept"].isin(self.design.new_concepts)]
        return {person: list(shown) for person, shown in cells.groupby("respondent")["concept"]}

    @cached_property
    def _others(self) -> dict[tuple[str, str], str]:
        return {cell: "\n".join(texts) for cell, texts in self.others.groupby(CELL)["text"]}
