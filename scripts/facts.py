#!/usr/bin/env python3
"""Writes facts/providers.pack, the provider facts that the binary includes. See docs/providers.md."""

import json
import struct
import tomllib
import zlib
from collections import defaultdict
from typing import NamedTuple

import probe
import toolchain
from record_provider import record
from schemas import (
    EXPORTERS,
    FACTS,
    GROUPS,
    Block,
    Schemas,
    export,
    nested,
    of_provider,
    set_presence,
    slots,
    unfold_attribute_blocks,
)

BUILT_IN = {"legacy": "terraform-0.11", "modern": "terraform"}


class Record(NamedTuple):
    source: str
    version: str
    runs_on_0_11: bool
    schemas: Schemas

    @property
    def numbers(self) -> list[int]:
        return [int(part) for part in self.version.split(".")]


def main() -> None:
    records = [
        Record(source, version, version == table.get("for_0_11"), of_provider(asked(source, version, table)))
        for source, table in tomllib.loads((FACTS / "versions.toml").read_text()).items()
        for version in table["versions"]
    ]
    records += utilities({it.source for it in records})
    probe.correct(
        {
            key: block
            for it in records
            if it.runs_on_0_11 and "terraform" not in it.source
            for key, block in it.schemas.items()
        }
    )
    write_pack(records)


def asked(source: str, version: str, table: Block) -> Block:
    """Asking takes minutes, so the answer is kept beside the toolchain."""
    name = source.split("/")[1]
    kept = toolchain.ROOT / "records" / f"{name}-{version}.json"
    if not kept.exists():
        answer = record(source, toolchain.install_provider(name, version), table)
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(answer)
    schemas: Block = json.loads(kept.read_bytes())["provider_schemas"][source]
    return schemas


def utilities(others: set[str]) -> list[Record]:
    """The providers that `record.py` has applied, and those that are built in."""
    recorded, records = tomllib.loads((FACTS / "recorded.toml").read_text()), []
    for generation, release in EXPORTERS.items():
        pinned = {
            name: it
            for group in GROUPS[generation]
            for name, it in toolchain.PROVIDERS[group].items()
            if f"hashicorp/{name}" not in others
        }
        for name, schemas in export(generation, list(pinned)).items():
            for (section, kind), block in schemas.items():
                unfold_attribute_blocks(block)
                if entry := recorded[generation].get(section, {}).get(kind):
                    add_recorded(block, entry)
            if name == "terraform":
                schemas = schemas | built_into_0_11() if generation == "legacy" else schemas
                version = "0.11.14" if generation == "legacy" else toolchain.RELEASES[release].version
                records.append(
                    Record(f"hashicorp/{BUILT_IN[generation]}", version, generation == "legacy", schemas)
                )
            elif not any(it[:2] == (f"hashicorp/{name}", pinned[name]) for it in records):
                records.append(Record(f"hashicorp/{name}", pinned[name], generation == "legacy", schemas))
    return records


def add_recorded(block: Block, entry: Block) -> None:
    block |= {"fully_recorded": True, "verbatim": True, "framework": entry["framework"]}
    for path, default in entry.get("defaults", {}).items():
        slot = slot_at(block, path)
        slot["default"] = default
        # The framework calls an argument computed where it has a default.
        set_presence(slot, "optional")
    for key, replaces in (("replaces", True), ("updates", False)):
        for path in entry.get(key, []):
            slot_at(block, path)["replaces"] = replaces
    for name, inner in nested(block):
        inner["fully_recorded"] = True
        if len(answers := {slot.get("replaces") for slot in slots(inner).values()} - {None}) == 1:
            slots(block)[name]["replaces"] = answers.pop()


def slot_at(block: Block, path: str) -> Block:
    name, _, rest = path.partition(".")
    return slot_at(slots(block)[name]["block"], rest) if rest else slots(block)[name]


def built_into_0_11() -> Schemas:
    table = tomllib.loads((FACTS / "built-in-0.11.toml").read_text())
    return {
        (section, name): described_block(entry) | {"framework": False}
        for section, entries in table.items()
        for name, entry in entries.items()
    }


def described_block(entry: Block) -> Block:
    types = {"": "string", "bool": "bool", "list": ["list", "string"], "map": ["map", "string"]}
    attributes: Block = {}
    for presence in ("required", "optional", "computed"):
        for field in entry.get(presence, []):
            name, _, ty = field.partition(":")
            attributes[name] = {"type": types[ty], presence: True}
    for name in entry.get("accepts_scalar", []):
        attributes[name]["accepts_scalar"] = True
    for name, default in entry.get("defaults", {}).items():
        attributes[name]["default"] = default
    sets = {
        name: {"nesting_mode": "set", "block": described_block(inner)}
        for name, inner in entry.get("sets", {}).items()
    }
    return {"attributes": attributes, "block_types": sets, "open": entry.get("open", False)}


def write_pack(records: list[Record]) -> None:
    """The format is described in src/provider/pack.rs."""
    lists: dict[str, list[Block]] = defaultdict(list)
    lines: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for it in sorted(records, key=lambda it: it.numbers):
        lists[it.source].append({"version": it.numbers, "runs_on_0_11": it.runs_on_0_11})
        for (section, kind), block in it.schemas.items():
            text = json.dumps(block, sort_keys=True, separators=(",", ":"))
            lines[f"{it.source} {section.title()} {kind}"][text].append(it.version)
    texts = {source: json.dumps(listed) for source, listed in lists.items()}
    for key, found in lines.items():
        texts[key] = "\n".join(f"{' '.join(versions)}\t{text}" for text, versions in found.items())
    entries = sorted(
        f"{key}\0".encode() + zlib.compress(text.encode(), 9, wbits=-15) for key, text in texts.items()
    )
    index, start = [struct.pack("<I", len(entries))], 4 + 8 * len(entries)
    for entry in entries:
        index.append(struct.pack("<II", start, start + len(entry)))
        start += len(entry)
    (FACTS / "providers.pack").write_bytes(b"".join(index + entries))
    print(f"providers.pack: {len(records)} records, {len(entries)} entries, {start} bytes")


if __name__ == "__main__":
    main()
