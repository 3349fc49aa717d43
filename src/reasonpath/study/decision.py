"""The `decision` of study.yml: the rule by which a buyer would act."""

from reasonpath.strict import Strict
from reasonpath.study.questions import Names


class DecisionSpec(Strict):
    segments: Names = []
    rules: Names = ["total"]
