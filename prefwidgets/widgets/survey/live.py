"""The teacher's panel of a survey that is being served: its address, QR code and answers."""

from pathlib import Path

from prefwidgets.widgets.base import Json
from prefwidgets.widgets.panel.widget import PanelWidget
from prefwidgets.widgets.survey.server import Server


class LivePanel(PanelWidget):
    """A `PanelWidget` that follows a survey's folder, and can stop its server."""

    def __init__(self, server: Server, folder: Path) -> None:
        super().__init__(path=folder, uploads=False)
        self._server = server

    @property
    def address(self) -> str | None:
        """Where the survey is, until it is stopped."""
        return self._server.address if self._server.running else None

    def stop(self) -> None:
        """End the survey. Its answers stay in the folder."""
        self._server.stop()

    def on_stop(self) -> str:
        self.stop()
        return "The survey has stopped, and its answers are kept. Run the cell again to go on."

    def _invitation(self) -> Json:
        code = self._server.qr_code
        return {
            "address": self.address,
            "code": code and code.svg_data_uri(light="#fff", omitsize=True),
        }
