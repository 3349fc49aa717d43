"""Kedro wiring."""

AUDIT = (
    "data_engineering",
    "reason_extraction",
    "readout_modeling",
    "simulator_substitution",
    "worth",
    "decision",
    "reporting",
)
OTHERS = ("calibration", "simbench", "hacking", "recommender")
