"""What tells one version of a Python function from another, for the keys of its stored answers."""

import dis
import hashlib
import inspect
from collections.abc import Iterator
from functools import partial
from types import CodeType
from typing import Any

import joblib
import numpy as np
import pandas as pd

_CONSTANTS = (str, bytes, int, float, bool, type(None))
_DATA = (pd.DataFrame, pd.Series, np.ndarray)


def fingerprint(function: Any) -> str:
    """Its code, and the constants, tables and functions of its own module that it reads.

    Lists, dicts and whatever it assigns are left out: a function may keep its counts there.
    """
    return hashlib.sha256(repr(list(_parts(function, set()))).encode()).hexdigest()


def _parts(thing: Any, seen: set[int]) -> Iterator[Any]:
    if isinstance(thing, _CONSTANTS):
        yield thing
    elif isinstance(thing, _DATA):
        yield joblib.hash(thing)
    elif isinstance(thing, tuple):
        yield [list(_parts(item, seen)) for item in thing]
    elif isinstance(thing, partial):
        yield from _parts((thing.func, thing.args, tuple(sorted(thing.keywords.items()))), seen)
    elif callable(thing) and not inspect.isclass(thing) and id(thing) not in seen:
        seen.add(id(thing))
        yield str(getattr(thing, "version", ""))
        yield from _function_parts(thing, seen)


def _function_parts(thing: Any, seen: set[int]) -> Iterator[Any]:
    is_plain = inspect.isfunction(thing)
    owner = getattr(thing, "__self__", thing)
    function = thing if is_plain else getattr(thing, "__func__", type(thing).__call__)
    if not inspect.isfunction(function):
        return
    codes = list(_codes(function.__code__))
    steps = [step for code in codes for step in dis.get_instructions(code)]
    yield [(step.opname, _argument(step.argval)) for step in steps]
    assigned = {step.argval for step in steps if step.opname.startswith("STORE_")}
    closure = inspect.getclosurevars(function).nonlocals
    named = {
        n: function.__globals__[n] for c in codes for n in c.co_names if n in function.__globals__
    }
    state = {} if is_plain else getattr(owner, "__dict__", {})
    for name, value in sorted((named | dict(closure) | state).items()):
        foreign = (
            name in named and inspect.isfunction(value) and value.__module__ != function.__module__
        )
        if name not in assigned and not foreign:
            yield name, list(_parts(value, seen))
    yield from _parts((function.__defaults__, tuple((function.__kwdefaults__ or {}).items())), seen)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def _argument(value: Any) -> str:
    """Without memory addresses, and without a set's order, which differ from run to run."""
    if isinstance(value, frozenset):
        return repr(sorted(map(repr, value)))
    return value.co_name if isinstance(value, CodeType) else repr(value)
