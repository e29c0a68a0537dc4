import json
from itertools import count

import pytest


@pytest.fixture
def call():
    """Makes a request as the browser does, and gives the result as the browser gets it."""
    numbers = count()

    def call(widget, name, /, **arguments):
        sent, number = [], next(numbers)
        widget.send = lambda reply, _: sent.append(json.loads(json.dumps(reply, allow_nan=False)))
        request = {"view": str(number), "number": 0, "oldest": 0}
        # Not through `_receive`, which would queue it on any loop that a browser test left running.
        widget._handle(request | {"name": name, "arguments": arguments}, [])
        assert "error" not in sent[-1], sent[-1]["error"]
        return sent[-1]["result"]

    return call
