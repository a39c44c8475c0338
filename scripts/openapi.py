"""Write `docs/openapi.json` from the service's routes."""

import json
from pathlib import Path

from tonemeter.service.app import create_app
from tonemeter.service.settings import Settings

document = json.dumps(create_app(Settings()).openapi(), indent=2, ensure_ascii=False)
(Path(__file__).parents[1] / "docs" / "openapi.json").write_text(document + "\n", "utf-8")
