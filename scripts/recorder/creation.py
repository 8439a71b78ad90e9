"""What the plan to create an object has for each field that is not set."""

from collections import defaultdict
from typing import Any

from .plugin import Plan
from .subject import DEEPEST, Subject
from .values import UNKNOWN, Block, Steps, at, has_unknown, inner


def record(subject: Subject, settings: Block) -> bool:
    """Writes the facts into the schema, and says whether the provider planned anything."""
    if not any(subject.create({}, style) for style in ("plain", "shaped")):
        subject.learn_needs()
    bare = {style: plan for style in ("plain", "shaped", "unknown") if (plan := subject.create({}, style))}
    if not bare:
        return False
    subject.style, first = next(iter(bare.items()))
    subject.block |= {"framework": not first.is_sdk}
    seen: dict[Steps, list[Any]] = defaultdict(list)
    known = [plan for style, plan in bare.items() if style != "unknown"] or [first]
    for plan in known:
        observe(subject, plan, (), seen)
    blocks = [path for path, slot in subject.arguments.items() if inner(slot) is not None]
    # Half of the calls are kept for changes.
    kept = subject.calls_left // 2
    subject.calls_left -= kept
    for top in sorted({path[0] for path in blocks}):
        observe_blocks(subject, [path for path in blocks if path[0] == top], seen)
    subject.calls_left += kept
    others = beside_arguments(subject, first, seen)
    for path in subject.needed:
        if without := subject.unset[path]:
            seen[path].append(without.state.get(path[0]))
        elif "computed" not in subject.fields[path]:
            subject.fields[path]["planned"] = "known"
    for path, values in seen.items():
        slot = subject.fields[path]
        describe(slot, values, settings, first.is_sdk)
        if path in others:
            slot["varies_with"] = others[path]
        if len(path) == 1 and "unknown" in bare and not has_unknown(values):
            slot |= {"derived": True} if has_unknown(bare["unknown"].state.get(path[0])) else {}
    return True


def observe(subject: Subject, plan: Plan, block: Steps, seen: dict[Steps, list[Any]]) -> None:
    schema = inner(subject.fields[block]) if block else subject.block
    if schema is not None and len(block) < DEEPEST:
        schema["fully_recorded"] = True
    for path in subject.fields:
        if path[:-1] == block and not subject.must_have(path):
            seen[path].append(at(subject.block, plan.state, path))


def observe_blocks(subject: Subject, blocks: list[Steps], seen: dict[Steps, list[Any]]) -> None:
    """Level by level, so that the blocks of the next one are seen left out."""
    for depth in sorted({len(path) for path in blocks}):
        level = [path for path in blocks if len(path) == depth]
        together = subject.create(dict.fromkeys(level, True))
        for path in level:
            if plan := together or subject.create({path: True}):
                observe(subject, plan, path, seen)


def beside_arguments(
    subject: Subject, bare: Plan, seen: dict[Steps, list[Any]]
) -> dict[Steps, dict[str, bool]]:
    """For each attribute, the arguments beside which it is planned otherwise, and whether as unknown."""
    optional: list[Steps] = [
        it
        for it in subject.arguments
        if len(it) == 1 and not subject.must_have(it) and it[0] not in subject.shunned
    ]
    others: dict[Steps, dict[str, bool]] = defaultdict(dict)

    def search(paths: list[Steps]) -> None:
        plan = subject.create(
            {it: it not in subject.leaves or subject.value(it, "shaped", 1) for it in paths}
        )
        changed = [
            path
            for path in seen
            if plan
            and len(path) == 1
            and path not in paths
            and plan.state.get(path[0]) != bare.state.get(path[0])
        ]
        if plan and len(paths) == 1:
            for path in changed:
                others[path][paths[0][0]] = has_unknown(plan.state.get(path[0]))
        elif len(paths) > 1 and (changed or not plan) and not subject.is_exhausted:
            search(paths[::2])
            search(paths[1::2])

    # What is set shows nothing of itself, so those that a provider may fill in go apart.
    for is_computed in (False, True):
        if paths := [it for it in optional if ("computed" in subject.fields[it]) == is_computed]:
            search(paths)
    return others


def describe(slot: Block, values: list[Any], settings: Block, is_sdk: bool) -> None:
    """Says nothing where the plan has what the schema suggests."""
    first, is_block = values[0], "block" in slot and "attribute" not in slot
    source = next((name for name, it in settings.items() if isinstance(it, str) and it == first), None)
    if all(value is UNKNOWN for value in values):
        slot["computed"] = True
    elif has_unknown(values):
        slot["planned"] = "either" if not all(map(has_unknown, values)) else "partly"
    elif source and "computed" in slot:
        slot["planned"] = {"setting": source}
    elif any(value != first for value in values) or ("computed" in slot and (is_sdk or first is None)):
        slot["planned"] = "known"
    elif inner(slot) is not None or slot["type"] == "dynamic":
        slot |= (
            {"planned": "known"}
            if first or "computed" in slot or (first is not None and not is_block)
            else {}
        )
    elif first is not None:
        slot["default"] = first
        # The framework calls an argument computed where it has a default.
        if "optional" in slot:
            slot.pop("computed", None)
