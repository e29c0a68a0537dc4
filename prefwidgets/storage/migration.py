"""Reading the records of format version 1 as records of version 2."""

from collections import Counter
from collections.abc import Callable
from hashlib import blake2s

from prefwidgets.storage.journal import Lines, Record, reading

UNDOABLE = ("answers", "change", "tell", "cancel", "remove")


def from_version_1(
    header: Record, lines: Lines, source: object, convert: Callable[[Record], Record]
) -> Lines:
    """Give each record an id, `convert` it to its kind's present form, and carry out each undo.

    In version 1 an undo was final and named nothing: it took back the last answer, result or
    change of targets, and their numbers were then used again.
    """
    kept: dict[int, Record] = {}
    undoable: list[tuple[int, list[Record] | None]] = []
    targets, times = header["settings"].get("targets"), Counter[str]()
    for line, record in lines:
        with reading(source, line):
            times[time := record.get("time", "")] += 1
            name = f"{header['id']} {time} {times[time]}"  # the same in every copy
            stamp = {"id": blake2s(name.encode(), digest_size=6).hexdigest(), "time": time}
            if record["type"] != "undo":
                kept[line] = convert(record | stamp)
                new = record["values"].get("targets", targets) if "values" in record else targets
                if record["type"] in UNDOABLE or new != targets:
                    undoable.append((line, targets if new != targets else None))
                targets = new
                continue
            undone, before = undoable.pop()
            if before is not None:
                kept[undone]["final"], targets = True, before
                values = {"values": {"targets": before}, "by": "hand"}
                kept[line] = {"type": "settings", **values, "final": True, **stamp}
            elif reserved := kept.pop(undone).get("reserved"):
                tell = {"results": [], "reserved": reserved}
                kept[line] = {"type": "tell", **tell, "final": True, **stamp}
    return [*kept.items()]
