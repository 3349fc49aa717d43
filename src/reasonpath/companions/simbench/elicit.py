"""Asking a model for a group's distribution of answers."""

import json
from collections.abc import Sequence

from reasonpath.columns import OK
from reasonpath.companions.simbench.questions import Answer, Question, distribution
from reasonpath.companions.simbench.settings import Elicitation
from reasonpath.models.chat import Chat, Request
from reasonpath.models.parsing import json_object
from reasonpath.models.prompting import as_data

TRIES = 5
_LABEL = "simbench"


def elicit(chat: Chat, questions: Sequence[Question], method: Elicitation) -> list[Answer]:
    return _by_tokens(chat, questions) if method == "tokens" else _verbalised(chat, questions)


def _by_tokens(chat: Chat, questions: Sequence[Question]) -> list[Answer]:
    requests = [
        Request(
            system=f"You are answering a survey. {question.group}".strip(),
            user=f"{as_data('question', question.text)}\nReply with your option's label alone.",
            max_tokens=1,
            choices=tuple(question.human),
        )
        for question in questions
    ]
    replies = chat.complete(requests, label=_LABEL)
    return [Answer(reply.status, reply.probabilities) for reply in replies]


def _verbalised(chat: Chat, questions: Sequence[Question]) -> list[Answer]:
    answers = [Answer("empty")] * len(questions)
    for attempt in range(TRIES):
        waiting = [index for index, answer in enumerate(answers) if answer.status != OK]
        if not waiting:
            break
        requests = [_request(questions[index], attempt) for index in waiting]
        for index, reply in zip(waiting, chat.complete(requests, _parse, _LABEL), strict=True):
            answers[index] = Answer(reply.status, reply.value if reply.status == OK else None)
    return answers


def _request(question: Question, attempt: int) -> Request:
    labels = list(question.human)
    return Request(
        system=f"You speak for everyone who fits this description. {question.group}".strip(),
        user=(
            f"{as_data('question', question.text)}\nWhat percentage of your group would choose "
            f"each option? Reply with one JSON object alone. Its keys are {json.dumps(labels)}, "
            "and its values are numbers that add up to 100."
        ),
        sample=attempt,
        temperature=1.0 if attempt else 0.0,  # a second try at 0 would repeat the first
        max_tokens=40 + 12 * len(labels),
        schema={
            "type": "object",
            "properties": {label: {"type": "number"} for label in labels},
            "required": labels,
            "additionalProperties": False,
        },
    )


def _parse(request: Request, text: str) -> dict[str, float]:
    labels = (request.schema or {})["required"]
    spelling = {_bare(label): label for label in labels}
    reply = json_object(text)
    given = {
        key if key in labels else spelling.get(_bare(key), key): _number(value)
        for key, value in reply.items()
    }
    if len(given) < len(reply):
        raise ValueError("a label is given twice")
    try:
        return distribution(given, labels)
    except OverflowError:
        raise ValueError("a share is too large") from None


def _bare(label: str) -> str:
    return label.strip(" ().:").casefold()


def _number(value: object) -> object:
    return float(value.rstrip("% ")) if isinstance(value, str) else value
