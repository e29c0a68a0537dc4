from html.parser import HTMLParser

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.report.page import tables_of

HOSTILE = "=1+1<script>x</script>$\\a$"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text += data


def choosing():
    study = pw.PreferenceStudy(pd.DataFrame({HOSTILE: [1, 2, 3]}, [HOSTILE, "b", "c"]))
    study.add(HOSTILE, "b", rater=HOSTILE)
    return study


def choosing_in_a_space():
    study = pw.PreferenceStudy({HOSTILE: [HOSTILE, "b"]})
    study.add({HOSTILE: HOSTILE}, {HOSTILE: "b"})
    return study


def experimenting():
    study = pw.RangeStudy({HOSTILE: (0, 1), "x": (0, 1)}, "y", pw.Ball({"y": 2}, 0.5, name=HOSTILE))
    study.tell(study.ask(3).assign(y=[1, 2, 3], note=HOSTILE))
    study.ask(2)
    return study


@pytest.mark.parametrize(
    ("make", "conclusion", "picture"),
    [
        (choosing, f"The favourite is {HOSTILE}.", "svg"),
        (choosing_in_a_space, f"The favourite is {HOSTILE} {HOSTILE}.", "svg"),
        (experimenting, f"1 hit in 3 results. The target is “{HOSTILE}”", "img"),
    ],
)
def test_a_report_stands_alone_and_every_table_survives_a_sheet(make, conclusion, picture):
    study = make()
    page = Page(pw.write_report(study, "report.html"))
    assert all(
        part in page.text for part in (conclusion, str(study.seed), f"pandas {pd.__version__}")
    )
    assert (picture in page.tags, "script" in page.tags) == (True, False)
    assert all(address.startswith("data:") for address in page.addresses)
    for name, table in tables_of(study).items():
        for suffix in ("csv", "xlsx"):
            back = pw.read_table(pw.write_table(table(), f"{name}.{suffix}"))
            assert len(back) == len(table()) > 0
            assert any(HOSTILE in str(cell) for cell in [*back.columns, *back.to_numpy().ravel()])


def test_a_report_cannot_replace_the_journal():
    study = choosing()
    with pytest.raises(ValueError, match="must end in"):
        pw.write_report(study, study._ensure_saved())


def test_a_report_leaves_out_what_a_shared_journal_does():
    rows = pd.DataFrame({"name": ["Mill", "Park", "Quay"], "rent": [5, 6, 7], "notes": "secret"})
    choice = pw.PreferenceStudy(rows)
    choice.add(0, 1)
    pool = pw.RangeStudy(rows, "y", pw.Window({"y": (1.5, None)}))
    pool.tell(pool.ask(2).assign(y=[1, 2], operator="secret"))
    pool.ask(1)
    texts = [Page(pw.write_report(s, "report.html", include=["name"])).text for s in (choice, pool)]
    assert all("Quay" in text and "secret" not in text for text in texts)
    assert "(y at least 1.5)." in texts[1]
