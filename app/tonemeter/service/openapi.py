"""What FastAPI's own OpenAPI document lacks. `scripts/openapi.py` records the examples."""

from pathlib import Path
from typing import Any

import msgspec

from tonemeter.bundle.listing import ModelCard, ModelList
from tonemeter.prediction import BatchAnswer, Failure, Prediction
from tonemeter.service.http.problems import OPTIONAL_KEY, Problem
from tonemeter.service.http.routes import Health
from tonemeter.service.uploads.shapes import Columns

EXAMPLES = Path(__file__).with_name("examples.json")

_SHAPES = Prediction, Failure, BatchAnswer, ModelList, ModelCard, Health, Problem, Columns


def complete(document: dict[str, Any], default_model: str) -> dict[str, Any]:
    template, components = "#/components/schemas/{name}", document["components"]
    (prediction, failure, *_), schemas = msgspec.json.schema_components(
        _SHAPES, ref_template=template
    )
    schemas["BatchAnswer"]["properties"]["results"]["items"] = {"anyOf": [prediction, failure]}
    components["schemas"] |= schemas
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for schema in components["schemas"].values():
        for field in schema.get("properties", {}).values():
            field.pop("default", None)  # openapi-typescript would take the field for required
    examples = msgspec.json.decode(EXAMPLES.read_bytes())
    for path, operations in document["paths"].items():
        [operation] = operations.values()
        if "401" in operation["responses"]:
            operation["security"] = OPTIONAL_KEY
        if path in examples:
            [content] = operation["responses"]["200"]["content"].values()
            content["example"] = examples[path]
    document["paths"]["/models/{name}"]["get"]["parameters"][0]["example"] = default_model
    return document
