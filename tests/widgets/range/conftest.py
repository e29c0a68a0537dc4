import pytest


@pytest.fixture
def call(call):
    """As the browser does, ask again for as long as the kernel says "later"."""

    def patiently(widget, name, /, **arguments):
        while (result := call(widget, name, **arguments)) == {"later": True}:
            pass
        return result

    return patiently
