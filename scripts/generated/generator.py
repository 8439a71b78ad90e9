"""Makes a configuration from a seed. A block reads only those before it, so there is no cycle."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator

from .grammar import BEFORE_UPGRADE, GRAMMARS, SECRET_CHAIN, Kind
from .tree import HOLE, Block, Configuration, Expression

VALUE_TYPES = "SSLLMNB"
DEEPEST_MODULE = 2
# The fewest and most blocks of a root, by whether it is for 0.11.
SIZES = {True: (3, 8), False: (5, 9)}


def generate(release: str, seed: int) -> Configuration:
    generator = Generator(release, random.Random(f"{release} {seed}"))
    configuration = Configuration(
        release, generator.module(Scope(0), generator.random.randint(*SIZES[release == "0.11"])), ()
    )
    names = list(configuration.targets())
    if not generator.chance(0.4):
        return configuration
    early = names[: generator.random.randint(1, max(1, len(names) - 1))]
    return configuration._replace(applied=tuple(name for name in early if generator.chance(0.8)))


def generate_for_upgrade(release: str, seed: int) -> Configuration:
    generator = Generator(release, random.Random(f"upgrade {release} {seed}"))
    generator.grammar = BEFORE_UPGRADE[release]
    scope = Scope(0)
    # A secret in a resource that a data source reads, which chance alone seldom gives.
    chain = [generator.resource(scope, kind) for kind in SECRET_CHAIN if seed % 3 == 0]
    return Configuration(release, (*chain, *generator.module(scope, generator.random.randint(3, 6))), ())


class Scope:
    """What the next block of a module can refer to."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.references: dict[str, list[Expression]] = defaultdict(list)
        self.addresses: dict[str, str] = {}
        self.variables: dict[str, str] = {}
        self.outputs: dict[str, str] = {}

    def offer(self, forms: Iterator[tuple[str, str]], *names: str) -> None:
        for ty, form in forms:
            self.references[ty].append(Expression(ty, form, reads=frozenset(names)))

    def inside(self, repetition: str) -> "Scope":
        """The scope of the arguments of a block with this repetition."""
        inner = Scope(self.depth)
        inner.references.update({ty: list(references) for ty, references in self.references.items()})
        own = {"count": [("S", '"i${count.index}"')], "for_each": [("S", "each.key"), ("S", "each.value")]}
        inner.offer(iter(own.get(repetition, [])))
        return inner


class Generator:
    def __init__(self, release: str, source: random.Random) -> None:
        self.random, self.grammar = source, GRAMMARS[release]
        self.legacy, self.repeats_modules = release == "0.11", release in ("1", "tofu")
        self.numbers = itertools.count(1)

    def module(self, scope: Scope, size: int) -> tuple[Block, ...]:
        blocks = [self.variable(scope) for _ in range(self.random.randint(min(scope.depth, 1), 2))]
        makers = [self.resource] * 6 + [self.local] * 2 + [self.call] * (DEEPEST_MODULE - scope.depth)
        blocks += [self.resource(scope), *(self.random.choice(makers)(scope) for _ in range(size - 1))]
        return (*blocks, *(self.output(scope) for _ in range(self.random.randint(1, 2))))

    def variable(self, scope: Scope) -> Block:
        name, ty = self.name("v"), self.random.choice(VALUE_TYPES)
        arguments = {}
        if constraints := self.grammar.constraints[ty]:
            arguments["type"] = Expression("", self.random.choice(constraints))
        if scope.depth == 0 or self.chance(0.3):
            arguments["default"] = self.literal(ty.lower())
        scope.variables[name] = ty
        scope.offer(self.uses(f"var.{name}", ty), name)
        is_validated = self.repeats_modules and ty in "SLM" and self.chance(0.3)
        validation = (
            f'validation {{\n    condition = length(var.{name}) > 0\n    error_message = "Empty."\n  }}'
        )
        return Block(name, f'variable "{name}"', arguments, nested=(validation,) * is_validated)

    def local(self, scope: Scope) -> Block:
        name, ty = self.name("l"), self.random.choice(VALUE_TYPES)
        value = self.argument(scope, ty)
        scope.offer(self.uses(f"local.{name}", ty), name)
        return Block(name, "locals", {name: value})

    def output(self, scope: Scope) -> Block:
        name, ty = self.name("o"), self.random.choice(VALUE_TYPES)
        scope.outputs[name] = ty
        # 0.11 refuses a bare number or boolean here.
        value = self.compound(scope, ty.lower(), self.random.randint(0, 3))
        return Block(name, f'output "{name}"', {"value": value})

    def resource(self, scope: Scope, kind: Kind | None = None) -> Block:
        # Two instances of a local_file would fight over one path.
        kind = kind or self.random.choice(
            [k for k in self.grammar.kinds if not scope.depth or "local_" not in k.header]
        )
        name = self.name(kind.header[0])
        repetition, arguments = ("", {}) if "local_" in kind.header else self.repetition(scope)
        inner = scope.inside(repetition)
        unset = {argument for argument in kind.optional if self.chance(0.4)}
        for argument, form in kind.arguments.items():
            if hole := HOLE.fullmatch(form):
                value = self.argument(inner, hole[1].upper())
            else:
                value = Expression("", form.replace("NAME", name))
            if argument not in unset:
                arguments[argument] = value
        arguments |= self.depends_on(scope)
        address = f"{kind.header} {name}".replace('"', "").replace(" ", ".").removeprefix("resource.")
        for attribute, ty in kind.attributes.items():
            if attribute not in unset:
                scope.offer(self.instance_uses(address, repetition, attribute, ty), name)
        scope.addresses[name] = address
        return Block(name, f'{kind.header} "{name}"', arguments)

    def call(self, scope: Scope) -> Block:
        name, called = self.name("m"), Scope(scope.depth + 1)
        body = self.module(called, self.random.randint(1, 3))
        repetition, repeats = self.repetition(scope) if self.repeats_modules else ("", {})
        arguments = {"source": Expression("", f'"./{name}"'), **repeats}
        inner = scope.inside(repetition)
        arguments |= {variable: self.argument(inner, ty) for variable, ty in called.variables.items()}
        if self.repeats_modules:
            arguments |= self.depends_on(scope)
        for output, ty in called.outputs.items():
            scope.offer(self.instance_uses(f"module.{name}", repetition, output, ty), name, output)
        scope.addresses[name] = f"module.{name}"
        return Block(name, f'module "{name}"', arguments, body)

    def repetition(self, scope: Scope) -> tuple[str, dict[str, Expression]]:
        """One of "", "count", "switch" (a count that can be 0) and "for_each", with its argument."""
        choices = ["", "", "", "count", "count", "switch", "count" if self.legacy else "for_each"]
        # Later releases block far less, so they get more to block.
        choices += [] if self.legacy else ["count", "for_each", "for_each"]
        match repetition := self.random.choice(choices):
            case "count":
                return repetition, {"count": self.argument(scope, "N")}
            case "for_each":
                return repetition, {"for_each": self.expression(scope, "E", self.random.randint(1, 3))}
            case "switch":
                # Where a resource decides that there are no instances, nobody can know it offline.
                flags = [r for r in scope.references["B"] if r.form.startswith("var.") and not scope.depth]
                flag = self.random.choice([*flags, self.literal("B")])
                form = '"${<B> ? <N> : 0}"' if self.legacy else "<B> ? <N> : 0"
                return repetition, {"count": Expression("n", form, (flag, self.expression(scope, "N", 1)))}
        return "", {}

    def depends_on(self, scope: Scope) -> dict[str, Expression]:
        if not scope.addresses or not self.chance(0.15):
            return {}
        name, address = self.random.choice(list(scope.addresses.items()))
        form = f'["{address}"]' if self.legacy else f"[{address}]"
        return {"depends_on": Expression("", form, reads=frozenset([name]))}

    def instance_uses(self, address: str, repetition: str, field: str, ty: str) -> Iterator[tuple[str, str]]:
        """The ways to read one attribute or output, by type."""
        splat = f"{address}.*.{field}" if self.legacy else f"({address}[*].{field})"
        size = f"{address}.count" if self.legacy else f"length({address})"
        if not repetition:
            yield from self.uses(f"{address}.{field}", ty)
            if ty == "M" and not address.startswith("module"):
                yield "S", f"{address}.{field}.a"
        elif repetition == "count":
            yield ty, f"{address}.0.{field}" if self.legacy else f"{address}[0].{field}"
            if ty == "S":
                yield from (
                    [("N", size), *self.uses(splat, "L")] if self.legacy else [("N", size), ("L", splat)]
                )
        elif repetition == "switch" and ty == "S":
            padding = self.grammar.literals["L"][0]
            yield from [("L", f"concat({splat}, {padding})"), ("S", f'"j${{join("", {splat})}}"')]
        elif repetition == "for_each":
            yield ty, f"values({address})[0].{field}"
            if ty == "S":
                yield from [("L", f"[for x in {address} : x.{field}]"), ("L", f"keys({address})")]
                yield "E", f"{{ for k, x in {address} : k => x.{field} }}"

    @staticmethod
    def uses(reference: str, ty: str) -> Iterator[tuple[str, str]]:
        yield ty, reference
        if index := {"L": "[0]", "M": '["a"]'}.get(ty):
            yield "S", reference + index

    def argument(self, scope: Scope, ty: str) -> Expression:
        if self.chance(0.1):
            return self.literal(ty.lower())
        return self.compound(scope, ty.lower(), self.random.randint(1, 3))

    def expression(self, scope: Scope, ty: str, depth: int) -> Expression:
        references = scope.references[ty]
        if references and self.chance((0.35 if self.legacy else 0.5) if depth else 0.9):
            # Later blocks are likelier, which makes chains.
            return references[max(self.random.randrange(len(references)) for _ in range(2))]
        return self.compound(scope, ty, depth - 1) if depth else self.literal(ty)

    def compound(self, scope: Scope, ty: str, depth: int) -> Expression:
        form = self.random.choice(self.grammar.forms[ty])
        return Expression(ty, form, tuple(self.expression(scope, hole, depth) for hole in HOLE.findall(form)))

    def literal(self, ty: str) -> Expression:
        return Expression(ty, self.random.choice(self.grammar.literals[ty]))

    def name(self, letter: str) -> str:
        return f"{letter}{next(self.numbers)}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability
