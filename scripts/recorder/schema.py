"""The schemas that a provider sends, in the form of `terraform providers schema -json`."""

import json

from . import wire
from .values import Block

MODES = {1: "single", 2: "list", 3: "set", 4: "map", 5: "group"}
FLAGS = {4: "required", 5: "optional", 6: "computed", 7: "sensitive"}
SECTIONS = {2: "resource_schemas", 3: "data_source_schemas", 8: "ephemeral_resource_schemas"}
# The WAF rules nest themselves into hundreds of thousands of fields. Every other type fits.
MOST_FIELDS = 4000


def export(answer: wire.Message, protocol: int) -> Block:
    schemas: Block = {"provider": {"block": read(wire.inner(answer, 1), protocol)}}
    for field, section in SECTIONS.items():
        entries = (wire.decode(entry) for entry in answer[field])
        types = {wire.text(it, 1): {"block": read(wire.inner(it, 2), protocol)} for it in entries}
        schemas[section] = dict(sorted(types.items()))
    return schemas


def read(schema: wire.Message, protocol: int) -> Block:
    """Level by level. The first level that goes over the budget is left open."""
    root: Block = {}
    level, count = [(root, wire.inner(schema, 2))], 0
    while level:
        count += sum(len(message[2]) + len(message[3]) for _, message in level)
        below = []
        for block, message in level:
            if count > MOST_FIELDS:
                block["open"] = True
                continue
            block |= attributes(message[2], protocol)
            for nested in map(wire.decode, message[3]):
                slot: Block = {"nesting_mode": MODES[nested[3][0]], "block": {}}
                slot |= {"min_items": nested[4][0]} if nested[4] else {}
                block.setdefault("block_types", {})[wire.text(nested, 1)] = slot
                below.append((slot["block"], wire.inner(nested, 2)))
        level = below
    return root


def attributes(encoded: list[memoryview], protocol: int) -> Block:
    block: Block = {}
    for message in map(wire.decode, encoded):
        slot: Block = {name: True for field, name in FLAGS.items() if message[field]}
        slot |= {"write_only": True} if message[10 if protocol == 5 else 11] else {}
        if message[2]:
            slot["type"] = json.loads(bytes(message[2][0]))
        else:
            nested = wire.inner(message, 10)
            slot["nested_type"] = {"nesting_mode": MODES[nested[3][0]], **attributes(nested[1], protocol)}
        block.setdefault("attributes", {})[wire.text(message, 1)] = slot
    return unfolded(block)


def unfolded(block: Block) -> Block:
    """Gives an argument that may be written as blocks the form of blocks, whose fields hold facts."""
    for name, slot in list(block.get("attributes", {}).items()):
        match slot.get("type"):
            case ["list" | "set" as mode, ["object", fields]] if "required" in slot or "optional" in slot:
                inner = {field: {"type": ty, "optional": True} for field, ty in fields.items()}
                nesting = {"nesting_mode": mode, "attribute": True, "block": unfolded({"attributes": inner})}
                nesting |= {key: True for key in ("computed", "sensitive") if key in slot}
                nesting |= {"min_items": 1} if "required" in slot else {}
                del block["attributes"][name]
                block.setdefault("block_types", {})[name] = nesting
    return block
