from pathlib import Path

from prefwidgets.widgets.bundling import bundle


def test_each_file_comes_once_and_after_those_that_it_imports():
    files = {
        "w.js": 'import { a } from "./a.js";\nimport { b } from "./b.js";\nimport "./w.css";\n// W',
        "a.js": 'import { b } from "./b.js";\nexport const a = "A";',
        "b.js": 'import "./b.css";\nexport function b() { "B" }',
        "w.css": "w {}",
        "b.css": "b {}",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    script, styles = bundle("w.py")
    assert script.index('"B"') < script.index('"A"') < script.index("// W")
    assert (script.count('"B"'), script.count("import"), script.count("export")) == (1, 0, 1)
    assert styles == "b {}\nw {}"
