"""Makes a configuration smaller for as long as it shows the same thing."""

from collections.abc import Callable, Iterator

from .grammar import GRAMMARS
from .tree import Block, Configuration, Expression

Blocks = tuple[Block, ...]
Literals = dict[str, list[str]]

OPTIONAL = {"count", "for_each", "depends_on", "keepers", "prefix", "triggers", "triggers_replace"}


def shrink(configuration: Configuration, shows: Callable[[Configuration], bool], most: int) -> Configuration:
    """Tries at most `most` candidates. One that a step has made invalid simply does not show it."""
    tried: set[str] = set()
    start = 0
    while len(tried) < most:
        steps = list(enumerate(smaller(configuration)))
        # Goes on from the last step that worked, since those before it have just failed.
        fresh = (step for step in steps[start:] + steps[:start] if repr(step[1]) not in tried)
        for position, candidate in fresh:
            tried.add(repr(candidate))
            if shows(candidate):
                start, configuration = position, candidate
                break
            if len(tried) >= most:
                break
        else:
            break
    return configuration


def smaller(configuration: Configuration) -> Iterator[Configuration]:
    """Every configuration that is one step smaller, the largest steps first."""
    literals = GRAMMARS[configuration.release].literals
    blocks, applied = configuration.blocks, configuration.applied
    if applied:
        yield configuration._replace(applied=())
    for root in reversed(blocks):
        for block in root.walk():
            names = {inner.name for inner in block.walk()}
            kept = tuple(name for name in applied if name not in names)
            yield configuration._replace(blocks=without(blocks, names, literals), applied=kept)
    for name in applied:
        yield configuration._replace(applied=tuple(other for other in applied if other != name))
    for simpler in simpler_blocks(blocks, literals):
        yield configuration._replace(blocks=simpler)


def without(blocks: Blocks, names: set[str], literals: Literals) -> Blocks:
    """Drops the named blocks, and puts literals where they were read."""

    def cleared(value: Expression) -> Expression:
        if value.reads & names:
            return Expression(value.type, literals[value.type][0])
        return value._replace(parts=tuple(map(cleared, value.parts)))

    return tuple(
        block._replace(
            arguments={
                name: cleared(value)
                for name, value in block.arguments.items()
                if name not in names and not (name == "depends_on" and value.reads & names)
            },
            body=without(block.body, names, literals),
        )
        for block in blocks
        if block.name not in names
    )


def simpler_blocks(blocks: Blocks, literals: Literals) -> Iterator[Blocks]:
    for at, block in enumerate(blocks):
        for simpler in simpler_block(block, literals):
            yield (*blocks[:at], simpler, *blocks[at + 1 :])


def simpler_block(block: Block, literals: Literals) -> Iterator[Block]:
    for name, value in block.arguments.items():
        if name in OPTIONAL:
            yield block._replace(arguments={key: v for key, v in block.arguments.items() if key != name})
        for simpler in simpler_expressions(value, literals):
            yield block._replace(arguments=block.arguments | {name: simpler})
    for body in simpler_blocks(block.body, literals):
        yield block._replace(body=body)


def simpler_expressions(value: Expression, literals: Literals) -> Iterator[Expression]:
    if value.type and value.form not in literals[value.type]:
        yield Expression(value.type, literals[value.type][0])
    yield from (inner for part in value.parts for inner in part.walk() if inner.type == value.type)
    for at, part in enumerate(value.parts):
        for simpler in simpler_expressions(part, literals):
            yield value._replace(parts=(*value.parts[:at], simpler, *value.parts[at + 1 :]))
