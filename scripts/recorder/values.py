"""Configurations and states for a schema. Each collection of nested objects has one element at most."""

import json
from collections.abc import Callable, Iterator
from typing import Any

# A block, an attribute or a kind of nested block, as `terraform providers schema -json` prints it.
Block = dict[str, Any]
Body = dict[str, Any]
# The names that lead to a field.
Steps = tuple[str, ...]
# Gives the value of a field.
Filler = Callable[[Steps, Block], Any]


class Unknown:
    pass


UNKNOWN = Unknown()

# Values that providers parse, by the last word of the argument's name.
SHAPED = {
    "arn": "arn:aws:iam::123456789012:role/r{}",
    "block": "10.{}.0.0/16",
    "cidr": "10.{}.0.0/16",
    "range": "10.{}.0.0/16",
    "address": "10.0.0.{}",
    "ip": "10.0.0.{}",
    "id": "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/g/providers/A.B/c/d{}",
    "policy": '{{"Version": "2012-10-17", "Statement": [{{"Effect": "Allow", "Action": "s3:A{}"}}]}}',
    "json": '{{"a": {}}}',
    "definition": '{{"a": {}}}',
    "definitions": '[{{"name": "c{}", "image": "i"}}]',
    "url": "https://h{}.example.org",
    "version": "{}.0.0",
    "time": "203{}-01-01T00:00:00Z",
    "protocol": "{}",
    "date": "203{}-01-01T00:00:00Z",
    "duration": "{}00s",
}


def slots(block: Block) -> dict[str, Block]:
    return {**block.get("attributes", {}), **block.get("block_types", {})}


def inner(slot: Block) -> Block | None:
    """The schema of its objects, where it is made of some."""
    return slot.get("block", slot.get("nested_type"))


def mode(slot: Block) -> str:
    return str(slot.get("nested_type", slot)["nesting_mode"])


def is_required(slot: Block) -> bool:
    return "required" in slot or "min_items" in slot


def is_settable(slot: Block) -> bool:
    nested = inner(slot)
    is_open = nested is not None and "open" in nested
    return not is_open and ("block" in slot or "required" in slot or "optional" in slot)


def fields(block: Block, depth: int, above: Steps = ()) -> Iterator[tuple[Steps, Block]]:
    """Each field down to `depth`, but not those inside what cannot be set."""
    for name, slot in slots(block).items():
        yield (*above, name), slot
        if depth > 1 and is_settable(slot) and (nested := inner(slot)) is not None:
            yield from fields(nested, depth - 1, (*above, name))


def wrap(slot: Block, body: Body) -> Any:
    return {"list": [body], "set": [body], "map": {"key": body}}.get(mode(slot), body)


def unwrap(slot: Block, value: Any) -> Body | None:
    """The first of its objects."""
    if not isinstance(value, list | dict) or not value:
        return None
    first = (
        value[0] if isinstance(value, list) else next(iter(value.values())) if mode(slot) == "map" else value
    )
    return first if isinstance(first, dict) else None


def unset(slot: Block) -> Any:
    if "block" not in slot or "attribute" in slot:
        return None
    return {"list": [], "set": [], "map": {}}.get(mode(slot))


def config(block: Block, given: dict[Steps, Any], fill: Filler, above: Steps = ()) -> Body:
    """Has what is required, what is `given`, and the blocks that lead there. `True` gives a block, too."""
    body: Body = {}
    leads = {path[len(above)] for path in given if path[: len(above)] == above and len(path) > len(above)}
    for name, slot in slots(block).items():
        path = (*above, name)
        if (name not in leads and not (is_required(slot) and is_settable(slot))) or given.get(
            path, 1
        ) is None:
            body[name] = unset(slot)
        elif (nested := inner(slot)) is not None:
            body[name] = wrap(slot, config(nested, given, fill, path))
        else:
            body[name] = given[path] if path in given else fill(path, slot)
    return body


def placeholder(name: str, ty: Any, step: int, is_shaped: bool) -> Any:
    """That of a higher `step` is another, and larger."""
    match ty:
        case "bool":
            return step % 2 == 1
        case "number":
            return (step + 1) * 30 if is_shaped else step + 3
        case "string":
            word = name.rsplit("_", 1)[-1]
            shape = SHAPED.get(word, SHAPED.get(word.removesuffix("s"), "Text-{}")) if is_shaped else "x{}"
            return shape.format(step + 1)
        case "dynamic":
            return [json.dumps("string").encode(), f"x{step}"]
        case ["list" | "set", element]:
            return [placeholder(name, element, step, is_shaped)]
        case ["map", element]:
            return {"key": placeholder(name, element, step, is_shaped)}
        case ["tuple", elements]:
            return [placeholder(name, it, step, is_shaped) for it in elements]
        case _:
            return {field: placeholder(field, it, step, is_shaped) for field, it in ty[1].items()}


def zero(ty: Any) -> Any:
    return {"bool": False, "number": 0, "string": ""}.get(ty) if isinstance(ty, str) else None


def applied(block: Block, planned: Body, is_sparse: bool) -> Body:
    """The state after a plan, with a value for each unknown. A sparse one has empty values for arguments."""
    state = {}
    for name, slot in slots(block).items():
        value, nested = planned.get(name), inner(slot)
        if value is UNKNOWN and is_sparse and nested is None and "optional" in slot:
            state[name] = zero(slot["type"])
        elif nested is None:
            state[name] = placeholder(name, slot["type"], 4, False) if has_unknown(value) else value
        elif (body := unwrap(slot, value)) is not None:
            # The SDK tells the elements of a set by a hash, in which any other value differs from none.
            state[name] = wrap(slot, applied(nested, body, is_sparse or mode(slot) == "set"))
        elif has_unknown(value):
            state[name] = {"list": [], "set": [], "map": {}}.get(mode(slot))
        else:
            state[name] = value
    return state


def proposed(block: Block, prior: Body, config: Body) -> Body:
    """The configuration, with what was computed before. Terraform hands this to the provider."""
    body = dict(config)
    for name, slot in slots(block).items():
        if config[name] is None and "computed" in slot:
            body[name] = prior[name]
        elif (
            (nested := inner(slot))
            and (old := unwrap(slot, prior[name]))
            and (new := unwrap(slot, config[name]))
        ):
            merged = proposed(nested, old, new)
            # An element of a set has no identity but its value.
            body[name] = wrap(slot, new if mode(slot) == "set" and merged != old else merged)
    return body


def at(block: Block, body: Body, path: Steps) -> Any:
    """The value of a field, or else the unknown or the nothing on the way to it."""
    slot, value = slots(block)[path[0]], body.get(path[0])
    if len(path) == 1:
        return value
    nested, first = inner(slot), unwrap(slot, value)
    return at(nested, first, path[1:]) if nested and first else UNKNOWN if has_unknown(value) else None


def overlaid(block: Block, body: Body, given: dict[Steps, Any]) -> Body:
    """`body` with other values in fields that it has."""
    body = dict(body)
    for name in {path[0] for path in given}:
        slot = slots(block)[name]
        below = {path[1:]: value for path, value in given.items() if path[0] == name}
        if () in below:
            body[name] = unset(slot) if below[()] is None else below[()]
        elif (nested := inner(slot)) and (first := unwrap(slot, body[name])):
            body[name] = wrap(slot, overlaid(nested, first, below))
    return body


def has_unknown(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_unknown, value.values() if isinstance(value, dict) else value))
    return value is UNKNOWN
