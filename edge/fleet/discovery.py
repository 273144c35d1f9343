"""The entities that Home Assistant is told of, for one camera."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

type Entity = tuple[str, str, str, dict[str, Any]]
"""Its kind, its id within the camera, the topic that it reads, and its settings."""

_COUNT = {"state_class": "measurement"}


def mark(name: str) -> str:
    """Spell any name in the few letters that a discovery topic allows."""
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def entities(layout: Mapping[str, Any]) -> Iterator[Entity]:
    yield "sensor", "object", "state", _shows("Object", "value_json.name")
    present = _shows("Known object in view", "'OFF' if value_json.name is none else 'ON'")
    yield "binary_sensor", "present", "state", present
    camera = _shows("Camera", "'OFF' if value_json.camera_lost else 'ON'")
    camera |= {"device_class": "connectivity", "entity_category": "diagnostic"}
    yield "binary_sensor", "camera", "state", camera
    objects = _shows("Objects in view", "value_json | length", "{'objects': value_json}")
    yield "sensor", "objects", "objects", objects | _COUNT

    for name, table in layout["zones"].items():
        leaf, zone = f"zone_{mark(name)}", f"value_json.get({_literal(name)}, {{}})"
        if "states" in table:
            yield "sensor", leaf, "zones", _shows(name, f"{zone}.get('label')")
        unknown = f"none if {zone}.get('counts') is none else"
        if "expect" in table or "states" not in table:
            count = _shows(f"{name} count", f"{unknown} {zone}.counts.values() | sum", zone)
            yield "sensor", f"{leaf}_count", "zones", count | _COUNT
        if "expect" in table:
            amiss = f"{unknown} 'ON' if {zone}.missing or {zone}.extra else 'OFF'"
            problem = _shows(f"{name} contents", amiss, zone) | {"device_class": "problem"}
            yield "binary_sensor", f"{leaf}_amiss", "zones", problem
    for name in layout["lines"]:
        line = f"value_json.get({_literal(name)}, {{}})"
        crossings = _shows(f"{name} crossings", f"{line}.values() | sum", f"{{'counts': {line}}}")
        yield "sensor", f"line_{mark(name)}", "lines", crossings | _COUNT


def _shows(name: str, value: str, attributes: str | None = None) -> dict[str, Any]:
    settings = {"name": name, "value_template": f"{{{{ {value} }}}}"}
    if attributes:
        settings["json_attributes_template"] = f"{{{{ {attributes} | tojson }}}}"
    return settings


def _literal(name: str) -> str:
    """Quote a name for a template. JSON's escapes are Jinja's too, but for surrogate pairs."""
    return json.dumps(name, ensure_ascii=False)
