"""A widget's script and style sheet, put together by following its files' own imports.

anywidget takes one script, which cannot import its neighbours. The files are ES modules that keep
to `import { a, b } from "./file.js";`, `import "./file.css";` and exported declarations.
"""

import re
from pathlib import Path

_IMPORT = re.compile(r'^import (?:(\{[^}]*\}) from )?"(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


def bundle(python_file: str) -> tuple[str, str]:
    """The script and the styles of the `.js` file that has this Python file's name."""
    scripts: dict[Path, str] = {}
    styles: dict[Path, str] = {}

    def include(path: Path) -> str:
        """Add a module after those that it imports, in a scope of its own. Gives its variable."""

        def link(found: re.Match[str]) -> str:
            names, other = found[1], (path.parent / found[2]).resolve()
            if names:
                return f"const {names} = {include(other)};"
            styles[other] = other.read_text("utf-8")
            return ""

        variable = f"{path.parent.name}${path.stem}"
        if path not in scripts:
            source = _IMPORT.sub(link, path.read_text("utf-8"))
            exports = ", ".join(name for _, name in _EXPORT.findall(source))
            body = _EXPORT.sub(r"\1", source)
            scripts[path] = f"const {variable} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();"
        return variable

    entry = include(Path(python_file).resolve().with_suffix(".js"))
    return "\n".join([*scripts.values(), f"export default {entry};"]), "\n".join(styles.values())
