"""Audits of other ways in which a simulator can mislead."""
