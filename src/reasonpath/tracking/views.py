"""Addresses that open MLflow's table of runs on one comparison, with its columns chosen."""


def comparisons(server: str, experiment: str) -> dict[str, str]:
    return {"All runs": f"{server}/#/experiments/{experiment}/runs"}
