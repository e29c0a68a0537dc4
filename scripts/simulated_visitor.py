"""A visitor to a served survey, with no browser."""

import random
import time
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import requests


@dataclass
class Visitor:
    """Sends what the survey's page does. `given` has each answer's winner and time."""

    address: str
    token: str
    given: list[tuple[str, float]] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    session: requests.Session = field(default_factory=requests.Session)
    numbers: Any = field(default_factory=count)

    def post(self, *calls: tuple[str, dict[str, Any]], times: int = 1) -> list[dict[str, Any]]:
        """The replies to these calls. They are sent so many `times`, as if replies were lost."""
        sent = [{"number": next(self.numbers), "name": n, "arguments": a} for n, a in calls]
        messages = [each | {"view": self.token, "oldest": sent[0]["number"]} for each in sent]
        for _ in range(times):
            body = {"token": self.token, "messages": messages}
            replies = self.session.post(self.address, json=body, timeout=120).json()
        return [reply for reply in replies if "number" in reply]

    def answer_all(self, sign: int, pause: float = 0, times: int = 1) -> None:
        """Choose by the last fact on the cards: the larger for a `sign` of 1, else the smaller."""
        pair = self.post(("state", {}))[0]["result"]["pair"]
        while "done" not in pair:
            time.sleep(random.uniform(0, 2 * pause))
            left, right = (sign * card["rows"][-1][2] for card in pair["cards"])
            answer = {"pair": pair["id"], "choice": "left" if left > right else "right"}
            start, winner = time.time(), pair["cards"][left <= right]["title"]
            saved, state = self.post(("answer", answer), ("state", {}), times=times)
            assert saved["result"], saved
            self.given.append((winner, time.time()))
            self.waits.append(time.time() - start)
            pair = state["result"]["pair"]
