"""From a table and its form to a study: a new one, or an earlier one that goes on."""

from pathlib import Path
from typing import Any

import pandas as pd

from prefwidgets.domain.given import as_domain
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.table import Table
from prefwidgets.preference.knowledge import SIGNS, requirements_of
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.wording import wording_of
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.log import Log
from prefwidgets.storage.resuming import resume
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.range.inputs import check_fixed
from prefwidgets.widgets.range.sheets import in_sentences
from prefwidgets.widgets.review import Outcome, added_in_words, survey_in_words
from prefwidgets.widgets.start.column import LEARNED
from prefwidgets.widgets.start.edits import RowEdits, with_keys
from prefwidgets.widgets.start.form import SURVEYS, AnyStudy, Form, goal_of
from prefwidgets.widgets.start.upload import Upload
from prefwidgets.words import settled


class Plan:
    """`earlier` is the study to go on with, if it can be. With no upload, only its roles change.

    The `answers` that methods take are the user's, to what `tell` or an import has asked.
    """

    def __init__(self, name: str, upload: Upload | None, earlier: AnyStudy | None) -> None:
        self.name, self.upload, self.earlier = name, upload, earlier
        self._rows: Any
        """A file goes in by its path, so that a message can give a row's number in the sheet."""
        table, self._rows = (upload.table, upload.path) if upload else _recorded(earlier)
        self.form = Form(table, earlier)

    @property
    def continued(self) -> AnyStudy | None:
        """The earlier study, unless another goal, other outputs or other inputs rule it out."""
        form, study = self.form, self.earlier
        if study is None or goal_of(study) != ("choose" if form.goal in SURVEYS else form.goal):
            return None
        if isinstance(study, RangeStudy) and {*study.outputs} != {*form.having("output")}:
            return None
        if isinstance(space := study._domain, Space):
            was = {name: isinstance(each, Interval) for name, each in space.dimensions.items()}
            numbers = form.having("number")
            if was != {name: name in numbers for name in form.having(*LEARNED)}:
                return None
        return study

    def row_edits(self) -> RowEdits | None:
        study = self.continued
        if study is None or self.form.goal in SURVEYS or not isinstance(study._domain, Table):
            return None
        return RowEdits(study._domain, self._domain(study), {*study._log.state.keys_in_use()})

    def losses(self) -> str:
        """What was said of the earlier study and would not hold with these roles, in a sentence."""
        study, lost = self.continued, []
        if isinstance(study, PreferenceStudy):
            recast = [*filter(self.form.recasts, study._domain.features)]
            direction = wording_of(study.settings).direction
            for each in recast:
                if word := study.settings.get("assume", {}).get(str(each.name)):
                    lost.append(f"{each.name} ({direction(each, SIGNS[word])})")
            lost += map(str, requirements_of(recast, study.settings).each)
        elif not study and self.earlier:
            outputs = {*self.form.having("output")}
            targets = getattr(self.earlier, "targets", ())
            lost = [f"the target {t.name}" for t in targets if not {*t.outputs} <= outputs]
            lost += ["the constraints"] * bool(getattr(self.earlier._domain, "constraints", ()))
        return f"With these roles, this no longer applies: {'; '.join(lost)}." * bool(lost)

    def telling(self, answers: Json) -> Json:
        """The arguments with which a study takes in the results or the answers."""
        key = self.form.one("key") if self.form.goal == "space" else None
        reading = self.upload.reading if self.upload else {}
        return settled(reading if key is None else reading | {"key": key}, answers)

    def begin(self, path: Path, answers: Json) -> tuple[AnyStudy, str]:
        """A new study, and what it took in. It is saved last, so that a refusal leaves nothing."""
        study: AnyStudy
        form, news = self.form, ""
        if form.goal in SURVEYS:
            study = self._survey(answers)
        elif form.goal == "choose":
            study = PreferenceStudy(form.options(), **form.arguments())
        else:
            study = RangeStudy(form.options(), **form.arguments())
            check_fixed(study._domain, study.fixed)
            if targets := getattr(self.earlier, "targets", ()):
                study.set_targets(t for t in targets if {*t.outputs} <= {*study.outputs})
            news = self._tell(study, answers)
        study.save_to(path)
        return study, news

    def go_on(self, study: AnyStudy, edits: RowEdits | None, answers: Json) -> str:
        """Change a study to this plan, and say what it took in."""
        if isinstance(study, PreferenceStudy) and self.form.goal in SURVEYS:
            return self._add_answers(study, answers)[0]
        log: Log[Any] = study._log
        domain, given, losses = self._domain(study), self.form.arguments(), self.losses()
        recast = {str(each.name) for each in filter(self.form.recasts, study._domain.features)}
        check_fixed(domain, given.get("fixed", {}))
        resume(log, domain, edits.keys if edits else False, by="hand")
        if isinstance(study, RangeStudy):
            study.change_settings(**{k: given.get(k) for k in ("fixed", "cost", "molecules")})
            return self._tell(study, answers) if self.upload else ""
        for setting in ("assume", "require"):
            if recast.intersection(said := study.settings.get(setting, {})):
                study.change_settings(**{setting: {k: said[k] for k in said if k not in recast}})
        return losses

    def trial(self, **answers: Any) -> Outcome:
        """What a table of answers would add, and how it would be read."""
        if study := self.continued:
            return self._add_answers(PreferenceStudy(study._log.fork()), answers)
        return survey_in_words(self._survey(answers))

    def _survey(self, answers: Json) -> PreferenceStudy:
        read = getattr(PreferenceStudy, f"from_{self.form.goal}")
        return read(self._rows, **self.telling(answers))

    def _add_answers(self, study: PreferenceStudy, answers: Json) -> Outcome:
        add = study.add_rankings if self.form.goal == "rankings" else study.add_comparisons
        return added_in_words(add(self._rows, **self.telling(answers)))

    def _tell(self, study: RangeStudy, answers: Json) -> str:
        return in_sentences(study.tell(self._rows, **self.telling(answers)))

    def _domain(self, study: AnyStudy) -> Any:
        """The form's table or space, under the study's constraints."""
        given = {k: v for k, v in self.form.arguments().items() if k in ("label", "features")}
        rules = getattr(study._domain, "constraints", ())
        outputs = self.form.having("output", "failed")
        return as_domain(self.form.options(), constraints=rules, outputs=outputs, **given)


def _recorded(study: Any) -> tuple[pd.DataFrame, Any]:
    """A study's table, and the same with a row for each of its results."""
    domain = study._domain
    table = told = with_keys(domain) if isinstance(domain, Table) else pd.DataFrame()
    if isinstance(study, RangeStudy):
        results = study.results.drop(columns=["proposal", "proposed_for"])
        if domain.finite:
            told = table.join(results[results.columns.difference(table.columns, sort=False)])
            table = told[~told.index.duplicated()]
        else:
            table = told = results
        table.attrs["units"] = told.attrs["units"] = study.units
    return table.reset_index(drop=True), told.reset_index(drop=True)
