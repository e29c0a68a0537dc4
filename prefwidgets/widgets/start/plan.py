"""From a table and its form to a study, and to the Python that does the same."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.table import Table
from prefwidgets.preference.knowledge import SIGNS, requirements_of
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.wording import wording_of
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.log import Log
from prefwidgets.storage.resuming import resume
from prefwidgets.tables import errors_naming
from prefwidgets.tables.roles import Roles
from prefwidgets.widgets.range.inputs import check_fixed
from prefwidgets.widgets.range.sheets import in_sentences
from prefwidgets.widgets.review import added_in_words, survey_in_words
from prefwidgets.widgets.start.edits import RowEdits, with_keys
from prefwidgets.widgets.start.folder import AnyStudy
from prefwidgets.widgets.start.form import LEARNED, ROLES, SURVEYS, Form, goal_of
from prefwidgets.widgets.start.upload import Upload, call
from prefwidgets.words import settled


class Plan:
    """`source` has the results or the answers. `earlier` is the study to go on with, if it can."""

    def __init__(
        self, table: pd.DataFrame, source: Upload | pd.DataFrame, earlier: AnyStudy | None
    ) -> None:
        self.form, self.source, self.earlier = Form(table, earlier), source, earlier
        self.answers: dict[str, Any] = {}
        """The user's answers to what `tell` or an import has asked."""

    @classmethod
    def of(cls, study: AnyStudy) -> Self:
        """For changing a study's roles, from the table and the results in its journal."""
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
        return cls(table.reset_index(drop=True), told.reset_index(drop=True), study)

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
            if was != {name: form.role(name) == "number" for name in form.having(*LEARNED)}:
                return None
        return study

    def row_edits(self) -> RowEdits | None:
        study = self.continued
        if study is None or self.form.goal in SURVEYS or not isinstance(study._domain, Table):
            return None
        return RowEdits(study._domain, self._table(), {*study._log.state.keys_in_use()})

    def losses(self) -> str:
        """What was said of the earlier study and would not hold with these roles, in a sentence."""
        study, lost = self.continued, []
        if isinstance(study, PreferenceStudy):
            lost = [words for _, _, words in self._lapsed(study)]
        elif not study and self.earlier:
            outputs = {*self.form.having("output")}
            targets = getattr(self.earlier, "targets", ())
            lost = [f"the target {t.name}" for t in targets if not {*t.outputs} <= outputs]
            lost += ["the constraints"] * bool(getattr(self.earlier._domain, "constraints", ()))
        return f"With these roles, this no longer applies: {'; '.join(lost)}." * bool(lost)

    def _lapsed(self, study: PreferenceStudy) -> Iterator[tuple[str, str, str]]:
        """The setting, the column and the words of each assumption or requirement that is lost."""
        features, assumed = study._domain.features, study.settings.get("assume", {})
        for each in features:
            if str(each.name) in assumed and self.form.recasts(each):
                words = wording_of(study.settings).direction(each, SIGNS[assumed[str(each.name)]])
                yield "assume", str(each.name), f"{each.name} ({words})"
        for required in requirements_of(features, study.settings).each:
            if self.form.recasts(required.feature):
                yield "require", str(required.feature.name), str(required)

    # Opening.

    def ask_about_repeats(self) -> None:
        """A logbook's row that is there twice, outputs and all, may have been pasted twice."""
        outputs = self.form.having("output")
        if outputs and isinstance(self.source, Upload) and "skip" not in self.answers:
            self.source.ask_about_repeats(outputs, self.form.one("key"))

    def begin(self, path: Path) -> tuple[AnyStudy, str]:
        """A new study, and what it took in. It is saved last, so that a refusal leaves nothing."""
        study: AnyStudy
        news = ""
        if self.form.goal in SURVEYS:
            study = self._survey()
        elif self.form.goal == "choose":
            study = PreferenceStudy(self._options(), **self._arguments())
        else:
            study = RangeStudy(self._options(), **self._arguments())
            check_fixed(study._domain, study.fixed)
            if isinstance(self.earlier, RangeStudy):
                study.set_targets(
                    t for t in self.earlier.targets if {*t.outputs} <= {*study.outputs}
                )
            news = self._tell(study)
        study.save_to(path)
        return study, news

    def go_on(self, study: AnyStudy, edits: RowEdits | None) -> str:
        """Change a study to this plan, and say what it took in."""
        if isinstance(study, PreferenceStudy) and self.form.goal in SURVEYS:
            return self._add_answers(study)[0]
        rules = getattr(study._domain, "constraints", ())
        domain: Domain = self._table().under(rules) if edits else Space(self._space(), rules)
        log: Log[Any] = study._log
        given, losses = self._arguments(), self.losses()
        lapsed = [*self._lapsed(study)] if isinstance(study, PreferenceStudy) else []
        check_fixed(domain, given.get("fixed", {}))
        resume(log, domain, edits.keys if edits else False, by="hand")
        if not isinstance(study, RangeStudy):
            for setting, name, _ in lapsed:
                kept = {k: v for k, v in study.settings[setting].items() if k != name}
                study.change_settings(**{setting: kept})
            return losses
        study.change_settings(**{name: given.get(name) for name in ("fixed", "cost", "molecules")})
        return self._tell(study) if isinstance(self.source, Upload) else ""

    def trial(self, **answers: Any) -> tuple[str, Roles | None]:
        """What a table of answers would add, and how it would be read."""
        self.answers = answers
        if study := self.continued:
            return self._add_answers(PreferenceStudy(study._log.fork()))
        return survey_in_words(self._survey())

    def _survey(self) -> PreferenceStudy:
        return getattr(PreferenceStudy, f"from_{self.form.goal}")(self._rows, **self._telling())

    def _add_answers(self, study: PreferenceStudy) -> tuple[str, Roles | None]:
        add = study.add_rankings if self.form.goal == "rankings" else study.add_comparisons
        return added_in_words(add(self._rows, **self._telling()))

    def _tell(self, study: RangeStudy) -> str:
        return in_sentences(study.tell(self._rows, **self._telling()))

    @property
    def _rows(self) -> Any:
        """A file goes in by its path, so that a message can give a row's number in the sheet."""
        return self.source.path if isinstance(self.source, Upload) else self.source

    # The same as Python.

    def code(self, path: Path) -> list[str] | None:
        """Lines that define `study`, or None if there is no file to start from."""
        if not isinstance(self.source, Upload):
            return None
        file, saved = self.source.path.as_posix(), {"path": path.as_posix()}
        if self.form.goal in SURVEYS:
            method = f"pw.PreferenceStudy.from_{self.form.goal}"
            return [call(f"study = {method}", repr(file), self._telling() | saved)]
        if self.form.goal == "space":
            lines = [f"    {name!r}: {_written(each)}," for name, each in self._space().items()]
            lines, options = ["space = {", *lines, "}"], "space"
        else:
            lines, options = [self.source.code()], "table"
            if categories := self._categories():
                lines.append(f"table = table.astype({categories!r})")
        kind = "PreferenceStudy" if self.form.goal == "choose" else "RangeStudy"
        lines.append(call(f"study = pw.{kind}", options, self._arguments() | saved))
        if self.form.goal != "choose":
            lines.append(call("study.tell", repr(file), self._telling()))
        return lines

    # The arguments.

    def _arguments(self) -> dict[str, Any]:
        form, inputs = self.form, self.form.having(*LEARNED)
        arguments: dict[str, Any] = {}
        if form.goal != "space":
            arguments |= {"label": form.one("key"), "features": inputs}
        if form.goal != "choose":
            if not form.having("output"):
                raise ValueError(f"Mark at least one column as “{ROLES['output']}”.")
            if not inputs:
                raise ValueError("Mark at least one column as “Learn from it”.")
            fixed, prices = (
                {name: each[name] for name in inputs if each.get(name) is not None} or None
                for each in (form.fixed, form.prices)
            )
            arguments |= {"outputs": form.having("output"), "fixed": fixed}
            arguments["molecules"] = form.having("molecule") or None
            arguments["cost"] = form.one("cost") or prices or form.learned_cost
        return _given(arguments)

    def _telling(self) -> dict[str, Any]:
        reading = self.source.reading if isinstance(self.source, Upload) else {}
        key = self.form.one("key") if self.form.goal == "space" else None
        return settled(reading | _given({"key": key}), self.answers)

    def _options(self) -> Any:
        if self.form.goal == "space":
            return self._space()
        return self.form.table.astype(self._categories())

    def _table(self) -> Table:
        form = self.form
        left_out = form.having("output", "failed")
        return Table.from_rows(
            self._options(), form.one("key"), form.having(*LEARNED), left_out, Path.cwd()
        )

    def _categories(self) -> dict[Any, str]:
        """The columns that would not be taken for categories unless they were made so."""
        names = self.form.having("category", "molecule")
        return {
            n: "category" for n in names if self.form.columns[n].kind not in ("category", "ordered")
        }

    def _space(self) -> dict[Any, Any]:
        space: dict[Any, Any] = {}
        for name in self.form.having(*LEARNED):
            with errors_naming(str(name)):
                numeric = self.form.role(name) == "number"
                space[name] = (
                    Interval(**self.form.interval(name)) if numeric else self.form.choices(name)
                )
        return space


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _written(dimension: Interval | list[Any]) -> str:
    if isinstance(dimension, list):
        return repr(dimension)
    more = {name: value for name in ("step", "log", "unit") if (value := getattr(dimension, name))}
    return call("pw.Interval", f"{dimension.lo}, {dimension.hi}", more)
