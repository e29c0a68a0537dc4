"""What a report says of a study that has several raters."""

from html import escape

from prefwidgets.preference.explanation.pictures import tree_diagram
from prefwidgets.preference.panels import overview
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.report.elements import paragraph, table


def findings(study: PreferenceStudy) -> list[str]:
    if len(study.raters) < 2 or not study.analysis.comparisons:
        return []
    panel = Panel(study)
    said = overview.segments(panel)
    parts = ["<h2>Segments</h2>", paragraph(f"{overview.size(panel)}. {said['verdict']}")]
    for segment, shown in zip(panel.segments(), said["each"], strict=True):
        points = [*shown["says"], *shown["tradeOffs"]]
        parts += [
            f"<h3>Segment {segment.name}: {segment.share:.0%} of raters</h3>",
            f"<ul>{''.join(f'<li>{escape(point)}</li>' for point in points)}</ul>",
            tree_diagram(segment.analysis, before=segment.tree).svg(),
        ]
    divisive = panel.divisive()
    return [
        *parts,
        "<h2>Disagreement</h2>",
        table(divisive.set_index(["a", "b"])) if len(divisive) else paragraph(overview.UNDIVIDED),
        paragraph(overview.careless(panel)),
    ]
