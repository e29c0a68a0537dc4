"""Text and tables as HTML, in which users' text stays text."""

from html import escape

import pandas as pd

MOST_ROWS = 500


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(frame: pd.DataFrame) -> str:
    shown = frame.head(MOST_ROWS).astype(object)
    html = shown.where(shown.notna(), "").to_html(border=0, float_format="{:.6g}".format)
    more = paragraph(f"The first {MOST_ROWS} of {len(frame):,} rows.") * (len(frame) > MOST_ROWS)
    return f'<div tabindex="0">{html}</div>{more}' if len(frame) else paragraph("None.")
