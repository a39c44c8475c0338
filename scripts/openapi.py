"""Record the shipped models' answers as the examples at /docs, and write docs/openapi.json."""

import json
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from support import example_answers, serving  # noqa: E402
from tonemeter.service.openapi import EXAMPLES  # noqa: E402


def write(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")


with serving() as server:
    write(EXAMPLES, example_answers(server))
    write(ROOT / "docs" / "openapi.json", server.http.get("/openapi.json").json())
