"""The updates that do more where a boolean argument is set, as `user_data` beside its `replace_on_change`."""

from typing import Any

from .subject import Subject
from .values import UNKNOWN, Steps, overlaid

REPLACED = ""


def record(subject: Subject, updated: list[Steps]) -> None:
    """`updated` are the arguments that change in place by themselves, with one field of each block."""
    flags = [it for it in subject.leaves if len(it) == 1 and subject.fields[it]["type"] == "bool"]
    changed = [it for it in updated if it not in flags]
    if flags and changed:
        search(subject, {it: subject.fields[it].get("default") is not True for it in flags}, changed)


def search(subject: Subject, flags: dict[Steps, Any], changed: list[Steps]) -> None:
    usual, found = outcome(subject, {}, changed), outcome(subject, flags, changed)
    more = None if usual is None or found is None else found - usual
    if more == set() or subject.is_exhausted:
        return
    if len(changed) > 1 and (usual is None or len(flags) == 1):
        for half in (changed[::2], changed[1::2]):
            search(subject, flags, half)
    elif len(flags) > 1 and usual is not None:
        for half in (list(flags)[::2], list(flags)[1::2]):
            search(subject, {it: flags[it] for it in half}, changed)
    elif more:
        [((flag,), value)] = flags.items()
        effect = {"replaces": True} if REPLACED in more else {"makes_unknown": sorted(more)}
        subject.fields[changed[0][:1]].setdefault("beside", []).append(
            {"argument": flag, "value": value} | effect
        )


def outcome(subject: Subject, flags: dict[Steps, Any], changed: list[Steps]) -> set[str] | None:
    """The attributes that the change makes unknown."""
    stored = subject.stored(set())
    if stored is None:
        return None
    old = {it: subject.value(it, "plain") for it in changed if len(it) == 1} | flags
    new = {it: subject.value(it, "plain", 1) for it in changed} | flags
    prior = overlaid(subject.block, stored, old)
    plan = subject.update(prior, new)
    if plan is None:
        return None
    if any(it and plan.state.get(it[0]) != prior.get(it[0]) for it in plan.requires_replace):
        return {REPLACED}
    return {name for name, it in plan.state.items() if it is UNKNOWN}
