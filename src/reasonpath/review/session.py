"""One person's sitting: what is shown next, and what they have coded."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reasonpath.columns import HUMAN
from reasonpath.reasons.job import Job
from reasonpath.reasons.labels import ITEM, MEASURE, TEACH, labels_on
from reasonpath.reasons.reviewed import Entry, as_labels, read_entries, write_entries
from reasonpath.reasons.sheet import draw_mixed
from reasonpath.reasons.sides import is_non_answer, side_taken
from reasonpath.reasons.stated import without_rating
from reasonpath.review.tutor import Tutor
from reasonpath.stats.seeds import rng_for

_POOL = 500  # of people's texts, and as many of simulators'


class Session:
    """`items` are the answers to the question in focus, and `sheet` the labels from elsewhere."""

    def __init__(
        self,
        path: Path,
        items: pd.DataFrame,
        sheet: pd.DataFrame,
        job: Job,
        measured: int,
        with_models: bool,
        seed: int,
    ) -> None:
        self._path, self._job, self._sheet = path, job, sheet
        self._entries = {_key(entry): entry for entry in read_entries(path)}
        self._items = items[items["text"] != ""].sort_values(ITEM, ignore_index=True)
        self._places = {
            key: at for at, key in enumerate(self._items[ITEM].itertuples(index=False, name=None))
        }
        drawn = draw_mixed(self._items.reset_index(), measured, rng_for(seed, "review sample"))
        on_sheet = set(sheet[ITEM].itertuples(index=False, name=None))
        self._random = [at for at in drawn["index"] if self._key_at(at) not in on_sheet]
        rng = rng_for(seed, "review")
        self._tutor = Tutor(
            self._pool({*drawn["text"], *sheet["text"]}, rng), job, with_models, rng
        )

    def study(self) -> dict[str, Any]:
        reasons = self._job.codebook.reasons
        return {
            "name": self._job.design.name,
            "reasons": [
                {"name": name, **reason.model_dump(include={"topic", "supports", "blocks"})}
                for name, reason in reasons.items()
            ],
        }

    def show(self, use: str, place: int | None) -> dict[str, Any]:
        """The answer that was coded at `place`, or else a new one. Nothing tells who wrote it."""
        coded = self._coded(use)
        if place is not None and 0 <= place < len(coded):
            at = coded[place]
            item = self._shown(at) | {"signs": self._entries[self._key_at(at)].signs, "saved": True}
            return {"place": place, "item": item} | self.progress()
        new = self._next(use)
        if new is None:
            return {"place": len(coded), "item": None} | self.progress()
        signs = self._tutor.suggest(self._items.loc[[new]]) if use == TEACH else {}
        item = self._shown(new) | {"signs": signs, "saved": False}
        return {"place": len(coded), "item": item} | self.progress()

    def save(self, at: int, signs: dict[str, int]) -> dict[str, Any]:
        """Raises LookupError or ValueError for what the page could not have sent."""
        item = self._items.loc[at]
        if unknown := set(signs) - set(self._job.codebook.names):
            raise KeyError(min(unknown))
        if side := side_taken(item["text"], int(item["side"])):
            signs = {name: side * abs(sign) for name, sign in signs.items()}
        use = MEASURE if at in self._random or at in self._coded(MEASURE) else TEACH
        entry = Entry.model_validate(item[[*ITEM, "text"]].to_dict() | {"use": use, "signs": signs})
        # Read afresh, since `withdraw` may have erased someone meanwhile.
        entries = {_key(one): one for one in read_entries(self._path)} | {_key(entry): entry}
        write_entries(self._path, list(entries.values()))
        self._entries = entries
        return self.progress()

    def progress(self) -> dict[str, Any]:
        trained = self._tutor.trained
        return {
            "taught": len(self._coded(TEACH)),
            "measured": sum(at in self._random for at in self._coded(MEASURE)),
            "to_measure": len(self._random),
            "coder": trained.account if trained else "",
        }

    def _pool(self, taken: set[str], rng: np.random.Generator) -> pd.DataFrame:
        items = self._items.iloc[rng.permutation(len(self._items))]
        items = items[~items["text"].isin(taken)].drop_duplicates("text")
        items = items.groupby(items["source"] == HUMAN).head(_POOL)
        items = items.loc[
            [
                not (side and is_non_answer(text))
                for text, side in items[["text", "side"]].to_numpy()
            ]
        ]
        return items.iloc[rng.permutation(len(items))]

    def _next(self, use: str) -> int | None:
        if use == MEASURE:
            done = set(self._coded(MEASURE))
            return next((at for at in self._random if at not in done), None)
        entries, job = list(self._entries.values()), self._job
        lessons = as_labels([entry for entry in entries if entry.use == TEACH])
        labels = pd.concat([self._sheet, labels_on(lessons, self._items, job.codebook, job.design)])
        return self._tutor.next_item(
            labels.reset_index(drop=True), {entry.text for entry in entries}
        )

    def _coded(self, use: str) -> list[int]:
        places = (
            (self._places.get(key), entry)
            for key, entry in self._entries.items()
            if entry.use == use
        )
        return [
            at for at, entry in places if at is not None and self._items["text"][at] == entry.text
        ]

    def _shown(self, at: int) -> dict[str, Any]:
        item, design = self._items.loc[at], self._job.design
        concept, asked = (
            design.concepts.get(item["concept"]),
            design.open_ends.get(item["question"]),
        )
        return {
            "id": int(at),
            "text": without_rating(item["text"], design.scale),
            "question": asked.question if asked else design.rationale_question,
            "side": side_taken(item["text"], int(item["side"])),
            "concept": (concept.text or concept.label or "") if concept else "",
        }

    def _key_at(self, at: int) -> tuple:
        return tuple(self._items.loc[at, ITEM])


def _key(entry: Entry) -> tuple:
    return tuple(getattr(entry, key) for key in ITEM)
