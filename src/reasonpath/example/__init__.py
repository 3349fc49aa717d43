"""The generator of the synthetic sunscreen study. Nobody in it is real.

`python -m reasonpath.study.sunscreen FOLDER` writes responses.csv and personas.csv.
"""

from reasonpath.example.personas import generate_personas
from reasonpath.example.survey import (
    CORE_REASONS,
    EFFECTS,
    OUTCOME_NEAR,
    Generated,
    generate,
)

__all__ = ["CORE_REASONS", "EFFECTS", "OUTCOME_NEAR", "Generated", "generate", "generate_personas"]
