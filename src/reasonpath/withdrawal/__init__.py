"""Erasing respondents who withdrew their consent from all that the audits stored."""

from reasonpath.withdrawal.erasure import Outcome, withdraw

__all__ = ["Outcome", "withdraw"]
