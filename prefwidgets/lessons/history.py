"""Any study, replayed answer by answer."""

from contextlib import suppress

from prefwidgets.preference.questions.strategies import NothingToAsk
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.widgets.explorer.widget import Control, Explorer, Scene


def replay(study: PreferenceStudy) -> Explorer:
    """Step through a study's answers, with the tree after each and what it asks next.

    Args:
        study: Any preference study. It is not changed.

    Returns:
        A widget with a slider. Its `scene(count)` is a still.

    Raises:
        ValueError: If the study has no answers.
    """
    answers, label = [*study._analysis.answers.values()], study._domain.label
    if not answers:
        raise ValueError("The study has no answers to replay. Answer a few questions first.")

    def scene(count: float) -> Scene:
        then, pair = after(study, count), None
        caption = "No answers yet."
        if count >= 1:
            last = answers[int(count) - 1]
            verb = {"tie": "tied with", "skip": "was skipped, with"}.get(str(last.choice), "beat")
            caption = f"Answer {int(count)}: {label(last.winner)} {verb} {label(last.loser)}."
        with suppress(NothingToAsk):
            pair = then.ask()
            caption += f" Next: {pair.reason}"
        return Scene(caption, tree=then.diagram(pair))

    return Explorer(scene, [Control("Answers", 0, len(answers), 1, step=1)], playable=True)


def after(study: PreferenceStudy, count: float) -> PreferenceStudy:
    """A copy of a study with only its first answers."""
    return study._with_answers([*study._analysis.answers.values()][: int(count)])
