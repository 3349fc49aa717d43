"""A dry run's estimate as plain text."""

import pandas as pd


def estimate_text(estimate: pd.DataFrame) -> str:
    if estimate.empty:
        return "Dry run: this audit needs no call to a chat model or an endpoint."
    totals = estimate.select_dtypes("number").sum(skipna=False).to_dict()
    rows = [*estimate.to_dict("records"), {"label": "total", "model": "", **totals}]
    lines = [
        "Dry run: nothing was called.",
        "",
        pd.DataFrame(map(_row, rows)).to_string(index=False),
        "",
    ]
    lines.append(
        f"The high figures allow for {totals['reasoning_tokens']:,.0f} reasoning tokens "
        "(models.ROLE.reasoning_tokens); unless that is set, a model that thinks for longer is "
        "given more. Retries are not counted."
    )
    if (estimate["role"] == "verifier").any():
        lines.append("Until the coder has answered, every row is counted as needing the verifier.")
    if pd.isna(totals["cost_high"]):
        lines.append(
            "For a cost, set models.ROLE.input_price and output_price, per million tokens."
        )
    return "\n".join(lines)


def _row(row: dict) -> dict[str, str]:
    def span(name: str, style: str) -> str:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        return "no price" if pd.isna(high) else f"{low:{style}} to {high:{style}}"

    return {
        "work": row["label"],
        "model": row["model"],
        "calls": f"{row['calls']:,.0f}",
        "stored": f"{row['reused']:,.0f}",
        "input tokens": span("input_tokens", ",.0f"),
        "output tokens": span("output_tokens", ",.0f"),
        "cost": span("cost", ",.2f"),
    }
