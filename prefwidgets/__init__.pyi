from . import datasets as datasets, lessons as lessons, ranges as ranges, text as text
from .domain.constraints import (
    Cardinality as Cardinality,
    Forbid as Forbid,
    Linear as Linear,
    Mixture as Mixture,
)
from .domain.space import Interval as Interval
from .loading import load as load
from .preference.panels.panel import Panel as Panel
from .preference.panels.segments import Segment as Segment, Segments as Segments
from .preference.questions.strategies import NothingToAsk as NothingToAsk
from .preference.respondent import Respondent as Respondent
from .preference.study import PreferenceStudy as PreferenceStudy
from .preference.tree.model import PreferenceTree as PreferenceTree
from .ranges.results.told import Told as Told
from .ranges.study import RangeStudy as RangeStudy
from .ranges.targets import Ball as Ball, Window as Window
from .report.page import write_report as write_report
from .storage.journal import JournalError as JournalError
from .tables import (
    UnclearRows as UnclearRows,
    UnclearTable as UnclearTable,
    read_table as read_table,
    write_table as write_table,
)
from .widgets.choice.widget import ChoiceWidget as ChoiceWidget
from .widgets.panel.widget import PanelWidget as PanelWidget
from .widgets.range.widget import RangeWidget as RangeWidget
from .widgets.start.widget import start as start
from .widgets.survey.widget import SurveyWidget as SurveyWidget
