"""A generated configuration. Every block has a name of its own, across all modules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

HOLE = re.compile(r"<([A-Za-z])>")
NAME = re.compile(r"\b[dlmorv]\d+\b")


class Expression(NamedTuple):
    """`form` with `parts` in its holes. grammar.py lists the types."""

    type: str
    form: str
    parts: tuple["Expression", ...] = ()
    # The blocks that `form` itself names.
    reads: frozenset[str] = frozenset()

    def text(self) -> str:
        parts = iter(self.parts)
        return HOLE.sub(lambda _: next(parts).text(), self.form)

    def walk(self) -> Iterator["Expression"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Block(NamedTuple):
    name: str
    header: str
    arguments: dict[str, Expression]
    # The blocks of the module that it calls.
    body: tuple["Block", ...] = ()
    # The text of the blocks inside it.
    nested: tuple[str, ...] = ()

    def text(self) -> str:
        lines = [f"  {name} = {value.text()}\n" for name, value in self.arguments.items()]
        lines += [f"  {block}\n" for block in self.nested]
        return f"{self.header} {{\n{''.join(lines)}}}\n"

    def walk(self) -> Iterator["Block"]:
        yield self
        for block in self.body:
            yield from block.walk()


class Configuration(NamedTuple):
    release: str
    blocks: tuple[Block, ...]
    # The names of the root's blocks that an earlier apply has targeted.
    applied: tuple[str, ...]
    # Whether it is also migrated, once it has been applied.
    migrates: bool = False

    def files(self) -> dict[str, str]:
        return dict(module_files("", self.blocks))

    def targets(self) -> dict[str, str]:
        """The address of each resource, data source and module of the root, in order of dependency."""
        headers = {block.name: block.header.replace('"', "").split() for block in self.blocks}
        return {
            name: ".".join(words).removeprefix("resource.")
            for name, words in headers.items()
            if words[0] in ("resource", "data", "module")
        }

    def downstream(self, names: set[str]) -> set[str]:
        """`names`, and every block whose value can depend on one of them."""
        reached = set(names)
        for block in (block for root in self.blocks for block in root.walk()):
            read = {name for value in block.arguments.values() for e in value.walk() for name in e.reads}
            if block.name in reached or read & reached:
                reached |= {inner.name for inner in block.walk()}
            elif any(inner.name in reached for inner in block.walk()):
                reached.add(block.name)
        return reached


def module_files(folder: str, blocks: tuple[Block, ...]) -> Iterator[tuple[str, str]]:
    yield f"{folder}main.tf", "\n".join(block.text() for block in blocks)
    for block in blocks:
        if block.header.startswith("module"):
            yield from module_files(f"{folder}{block.name}/", block.body)
