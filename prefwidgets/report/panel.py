"""What a report says of a survey."""

from collections.abc import Iterable
from html import escape

from prefwidgets.preference.explanation.pictures import tree_diagram
from prefwidgets.preference.panels import overview
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.tree.reference import LIKELY
from prefwidgets.report import preference
from prefwidgets.report.elements import paragraph, table

LEADING = 5


def findings(panel: Panel) -> list[str]:
    """The weights and trade-offs, the options that lead, the tree, and how people differ."""
    study, analysis = panel.study, panel.study._analysis
    weights = study.reasons()
    shares = weights["weight"].map("{:.0%}".format).where(weights["chance"] > LIKELY)
    weights = weights.assign(weight=shares)[["weight", "says"]]
    leading = map(analysis.described, analysis.order[:LEADING])
    parts = [paragraph(f"{overview.size(panel)}.")]
    if len(weights):
        parts += ["<h2>What decided the choices</h2>", table(weights), *preference.reasons(study)]
    parts += [f"<h2>{analysis.wording.best.capitalize()} on the whole</h2>", _points(leading, "ol")]
    parts += ["<h2>The tree</h2>", tree_diagram(analysis, before=analysis.tree).svg()]
    return parts + (_differences(panel) if len(panel.raters) > 1 else [])


def _points(points: Iterable[str], tag: str = "ul") -> str:
    return f"<{tag}>{''.join(f'<li>{escape(point)}</li>' for point in points)}</{tag}>"


def _differences(panel: Panel) -> list[str]:
    said = overview.segments(panel)
    parts = ["<h2>Segments</h2>", paragraph(said["verdict"])]
    for segment, shown in zip(panel.segments(), said["each"], strict=True):
        parts += [
            f"<h3>Segment {segment.name}: {segment.share:.0%} of raters</h3>",
            _points([*shown["says"], *shown["tradeOffs"]]),
            tree_diagram(segment._analysis, before=segment._analysis.tree).svg(),
        ]
    divisive = panel.divisive()
    return [
        *parts,
        "<h2>Disagreement</h2>",
        table(divisive.set_index(["a", "b"])) if len(divisive) else paragraph(overview.UNDIVIDED),
        paragraph(overview.careless(panel)),
    ]
