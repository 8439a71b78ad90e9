#!/usr/bin/env python3
"""Writes facts/*.pack, the provider facts that the binary includes. See docs/providers.md."""

import json
import struct
import tomllib
import zlib

import probe
from schemas import (
    EXPORTERS,
    FACTS,
    Block,
    Schemas,
    export,
    nested,
    provider_names,
    set_presence,
    slots,
    unfold_attribute_blocks,
)

LETTERS = {"resource": "r", "data": "d", "ephemeral": "e", "provider": "p", "provisioner": "v"}
# The WAF rules nest themselves into hundreds of thousands of fields. Every other type fits.
MOST_FIELDS = 4000


def main() -> None:
    write_pack("built-in-0.11", built_into_0_11())
    recorded = tomllib.loads((FACTS / "recorded.toml").read_text())
    for generation in EXPORTERS:
        schemas = export(generation, provider_names(generation))
        for block in schemas.values():
            unfold_attribute_blocks(block)
        for section, kinds in recorded[generation].items():
            for kind, entry in kinds.items():
                add_recorded(schemas[section, kind], entry)
        for (_, name), block in schemas.items():
            if cap_depth(block):
                print(f"{generation}: the deepest blocks of {name} are left open")
        if generation == "legacy":
            probe.correct(schemas)
        write_pack(generation, schemas)


def add_recorded(block: Block, entry: Block) -> None:
    block |= {"fully_recorded": True, "framework": entry["framework"]}
    for path, default in entry.get("defaults", {}).items():
        slot = slot_at(block, path)
        slot["default"] = default
        # The framework calls an argument computed where it has a default.
        set_presence(slot, "optional")
    for key, replaces in (("replaces", True), ("updates", False)):
        for path in entry.get(key, []):
            slot_at(block, path)["replaces"] = replaces
    for name, inner in nested(block):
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


def cap_depth(block: Block) -> bool:
    """Empties the first level of blocks that goes over the budget, and says whether there is one."""
    level, count = [block], 0
    while level:
        count += sum(len(slots(outer)) for outer in level)
        if count > MOST_FIELDS:
            for outer in level:
                outer.clear()
                outer["open"] = True
            return True
        level = [inner for outer in level for _, inner in nested(outer)]
    return False


def write_pack(name: str, schemas: Schemas) -> None:
    """The format is described in src/schema/pack.rs."""
    entries = sorted(
        f"{LETTERS[section]}{kind}\0".encode()
        + zlib.compress(json.dumps(block, sort_keys=True, separators=(",", ":")).encode(), 9, wbits=-15)
        for (section, kind), block in schemas.items()
    )
    index, start = [struct.pack("<I", len(entries))], 4 + 8 * len(entries)
    for entry in entries:
        index.append(struct.pack("<II", start, start + len(entry)))
        start += len(entry)
    (FACTS / f"{name}.pack").write_bytes(b"".join(index + entries))
    print(f"{name}.pack: {len(entries)} types, {start} bytes")


if __name__ == "__main__":
    main()
