"""Makes an edit from a seed: a configuration as it was applied, and as it is now."""

import random
from typing import NamedTuple

from .generator import Generator, Scope
from .grammar import GRAMMARS
from .shrinker import without
from .tree import Block, Configuration, Expression

Blocks = tuple[Block, ...]


class Edit(NamedTuple):
    before: Configuration
    # Without the blocks that need stages, so that a plain apply can show what it keeps.
    plain: Configuration
    after: Configuration


def generate_edit(release: str, seed: int) -> Edit:
    editor = Editor(release, random.Random(f"edit {release} {seed}"))
    scope = Scope(0)
    before = tuple(map(editor.with_lifecycle, editor.module(scope, editor.random.randint(5, 9))))
    plain = editor.edited(before)
    names = {inner.name for block in plain for inner in block.walk()}
    old = {inner.name: inner.arguments for block in before for inner in block.walk()}
    edited = {inner.name for block in plain for inner in block.walk() if inner.arguments != old[inner.name]}
    changing = Configuration(release, plain, ()).downstream(edited) & set(scope.addresses)
    strings = [it for it in scope.references["S"] if it.reads <= names and it.reads & changing]
    readers = editor.random.sample(strings, min(len(strings), editor.random.randint(1, 4)))
    after = (*plain, *map(editor.blocked_by, readers))
    return Edit(*(Configuration(release, blocks, ()) for blocks in (before, plain, after)))


class Editor(Generator):
    def __init__(self, release: str, source: random.Random) -> None:
        super().__init__(release, source)
        # A local_file that is created first loses its file when the old object goes.
        self.creates_first = self.chance(0.5)
        kinds = [it for it in self.grammar.kinds if not self.creates_first or "local_" not in it.header]
        self.grammar = self.grammar._replace(kinds=kinds)
        self.literals = GRAMMARS[release].literals

    def repetition(self, scope: Scope) -> tuple[str, dict[str, Expression]]:
        """Mostly one that variables alone decide, since an edit that is blocked has no plain apply."""
        if self.chance(0.15):
            return super().repetition(scope)
        inputs = Scope(scope.depth)
        for ty, references in scope.references.items():
            inputs.references[ty] = [
                it for it in references if it.form.startswith("var.") and not scope.depth
            ]
        return super().repetition(inputs)

    def with_lifecycle(self, block: Block) -> Block:
        nested = list(block.nested)
        if block.header.startswith("resource"):
            if self.creates_first and self.chance(0.25):
                nested.append("lifecycle {\n    create_before_destroy = true\n  }")
            # So that destroying it has an effect, and its order matters.
            if self.chance(0.5):
                when = '"destroy"' if self.legacy else "destroy"
                nested.append(f'provisioner "local-exec" {{\n    when = {when}\n    command = "true"\n  }}')
        return block._replace(nested=tuple(nested), body=tuple(map(self.with_lifecycle, block.body)))

    def edited(self, blocks: Blocks) -> Blocks:
        """Other constants here and there, and sometimes a block less."""
        blocks = tuple(map(self.with_other_constants, blocks))
        removable = [it for it in blocks if it.header.startswith(("resource", "module"))]
        if len(removable) > 2 and self.chance(0.4):
            gone = self.random.choice(removable)
            return without(blocks, {inner.name for inner in gone.walk()}, self.literals)
        return blocks

    def with_other_constants(self, block: Block) -> Block:
        rate = self.random.choice([0, 0.3, 1] if block.header.startswith("variable") else [0, 0, 0.5])

        def changed(value: Expression) -> Expression:
            if value.form in self.literals.get(value.type, []) and self.chance(rate):
                others = [form for form in self.literals[value.type] if form != value.form]
                return value._replace(form=self.random.choice(others or [value.form]))
            return value._replace(parts=tuple(map(changed, value.parts)))

        arguments = {name: changed(value) for name, value in block.arguments.items()}
        if block.header.startswith("resource") and self.chance(0.3):
            for name, value in arguments.items():
                if value.type in ("s", "m"):
                    arguments[name] = Expression(
                        value.type, '"new"' if value.type == "s" else '{ a = "new" }'
                    )
        return block._replace(arguments=arguments, body=tuple(map(self.with_other_constants, block.body)))

    def blocked_by(self, value: Expression) -> Block:
        """A new resource that nothing reads, and whose instances `value` decides."""
        name = self.name("r")
        if self.legacy:
            repetition = {"count": Expression("n", '"${signum(length(<S>))}"', (value,))}
        else:
            repetition = {"for_each": Expression("E", "{ for x in [<S>] : x => x }", (value,))}
        return Block(name, f'resource "null_resource" "{name}"', repetition)
