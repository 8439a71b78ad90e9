"""Prints the record of one provider. `scripts/record_provider.py` runs this where there is no network."""

import json
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import creation, mock, schema
from .changes import Changes
from .plugin import Plugin, Refused
from .subject import Subject
from .values import Block, Body, config, inner, placeholder, slots


def main(binary: str, source: str, table_text: str, *only: str) -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("a provider is asked only in an empty network namespace")
    table = json.loads(table_text)
    settings, switches = table.get("settings", {}), table.get("switches", {})
    if "answer" in table:
        mock.serve(table["answer"])
    with tempfile.TemporaryDirectory(prefix="tfstage-") as home:
        for name, text in table.get("files", {}).items():
            (Path(home) / name).parent.mkdir(exist_ok=True)
            (Path(home) / name).write_text(text)
        plugin = Plugin(Path(binary), Path(home), table.get("environment", {}))
        try:
            record = schema.export(plugin.schemas, plugin.protocol)
            block = record["provider"]["block"]
            refusal = None if "answer" in table else configure(plugin, block, settings)
            if "answer" in table or (refusal and refusal.needs_server):
                block["needs_server"] = True
            if switches or "answer" in table:
                refusal = configure(plugin, block, settings | switches)
            if refusal:
                print(f"{source} is asked without its settings: {str(refusal)[:200]}", file=sys.stderr)
            types = {
                kind: it["block"]
                for kind, it in record["resource_schemas"].items()
                if not only or kind in only
            }
            recorded = sum(ask(Subject(plugin, kind, it), table) for kind, it in types.items())
        finally:
            plugin.stop()
    print(f"{source}: {recorded} of {len(types)} types of resource are recorded", file=sys.stderr)
    print(json.dumps({"format_version": "1.0", "provider_schemas": {source: record}}, separators=(",", ":")))


def configure(plugin: Plugin, block: Block, settings: Body) -> Refused | None:
    """Passes over the settings that this version does not have."""
    if plugin.settings is not None:
        plugin.settings = None
        plugin.stop()
        plugin.start()
    try:
        plugin.configure(config(block, dict(flattened(block, settings)), required))
    except Refused as refusal:
        return refusal
    return None


def required(path: tuple[str, ...], slot: Block) -> Any:
    return placeholder(path[-1], slot["type"], 0, True)


def flattened(block: Block, settings: Body) -> list[tuple[tuple[str, ...], Any]]:
    found: list[tuple[tuple[str, ...], Any]] = []
    for name in settings.keys() & slots(block).keys():
        nested = inner(slots(block)[name])
        found.append(((name,), settings[name] if nested is None else True))
        found += [
            ((name, *path), value) for path, value in (flattened(nested, settings[name]) if nested else [])
        ]
    return found


def ask(subject: Subject, table: Body) -> bool:
    subject.learn_choices()
    subject.choices |= {(name,): it for name, it in table.get("choices", {}).get(subject.kind, {}).items()}
    is_planned = creation.record(subject, table.get("settings", {}))
    if is_planned:
        Changes(subject).record()
    if subject.needs_server:
        subject.block["needs_server"] = True
    return is_planned


if __name__ == "__main__":
    main(*sys.argv[1:])
