"""The types of a user's own simulator."""

from reasonpath.simulate.callables import Cell, Simulator
from reasonpath.simulate.returned import Answer

__all__ = ["Answer", "Cell", "Simulator"]
