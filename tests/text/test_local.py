import os
import sys

import pytest

from prefwidgets.text import LocalModel, extract
from prefwidgets.text.local import OVERLAP, WINDOW, windows


@pytest.mark.parametrize("count", [1, OVERLAP, WINDOW, WINDOW + 1, 3 * WINDOW])
def test_windows_leave_no_phrase_out(count):
    words = [f"{i:04} " for i in range(count)]
    parts = windows("".join(words), range(0, 5 * count, 5))
    assert max(len(part.split()) for part in parts) <= WINDOW
    assert (len(parts) == 1) == (count <= WINDOW)
    for start in range(count):
        assert any("".join(words[start : start + OVERLAP]) in part for part in parts)


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ImportError, match=r"install .*\[text\]"):
        extract(["a"], ["Is it?"], LocalModel())


@pytest.mark.skipif("PREFWIDGETS_MODEL" not in os.environ, reason="needs a downloaded model")
def test_a_real_model_reads_to_the_end_of_a_long_text():
    filler = "We repainted the garden fence and planted beans. " * 70
    texts = ["I have a high fever.", "Please renew my tablets.", filler + "I have a high fever."]
    model = LocalModel(os.environ["PREFWIDGETS_MODEL"])
    labels = extract(texts, {"fever": "Does the writer have a fever?"}, model)
    assert labels.table["fever"].tolist() == [True, False, True]
