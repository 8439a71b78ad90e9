#!/usr/bin/env python3
"""Times whole processes of tfstage beside its peers, and prints tables in Markdown."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import cli
import estate
import hard_inputs
import toolchain
from workspace import Failure, Workspace

RESOURCES = 5_000
UNITS = 1_000
RELEASES = ("0.11", "1")
SHAPES: dict[str, estate.Shape] = {
    "resources of the estate": estate.estate,
    "instances of a resource": estate.instances,
    "instances in the state": estate.state,
    "resources in a chain": estate.chain,
}
# Each of these programs exits 2 for findings, and tfstage 1 for input beyond its limits.
FINISHED = (0, 2)
OR_REFUSED = (0, 1, 2)
SMALL = cli.REPOSITORY / "fixtures/cases/headline/security-groups-collapse"


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", nargs="*", type=Path, help="real root modules to time as well")
    parser.add_argument("--binary", type=cli.program, required=True, help="a release build of tfstage")
    parser.add_argument("--runs", type=cli.positive, default=5, metavar="N", help="in a round (default: 5)")
    parser.add_argument("--rounds", type=cli.positive, default=5, metavar="N", help="(default: 5)")
    tables = {table.__name__: table for table in (beside_peers, growth, units, real_roots, hard)}
    parser.add_argument("--table", action="append", choices=tables, help="print only these")
    options = parser.parse_args()
    for name in options.table or tables:
        for row in tables[name](options):
            print("|", " | ".join(map(str, row)), "|", flush=True)
        print()


def beside_peers(options: argparse.Namespace) -> Iterator[list[object]]:
    yield ["Command", "tfstage", "Peer", "Its cost", "Times faster"]
    yield ["---"] * 5
    for release in RELEASES:
        toolchain.install_providers(toolchain.install_release(release).providers, ["null"])
        with holding(options.binary, estate.estate(RESOURCES, release == "0.11")) as space:
            space.use(release)
            space.init().require_success("init")
            peers = {"plan": (f"Terraform {space.release.version} `validate`", ["terraform", "validate"])}
            if release != "0.11":
                peers["check"] = ("tflint", tflint())
            for command, (name, peer) in peers.items():
                own = [partial(run, space, [str(options.binary), command])] * options.runs
                ours, theirs = in_turn([own, [partial(run, space, peer)]], options.rounds)
                yield [f"`{command}`", ours, name, theirs, f"{theirs.seconds / ours.seconds:.0f}"]


def growth(options: argparse.Namespace) -> Iterator[list[object]]:
    yield ["`plan` on", "Release", f"{RESOURCES:,}", f"{RESOURCES * 10:,}", "Time", "Memory"]
    yield ["---"] * 6
    for name, shape in SHAPES.items():
        for release in RELEASES:
            command = [str(options.binary), "plan", "--terraform", release]
            with (
                holding(options.binary, shape(RESOURCES, release == "0.11")) as small,
                holding(options.binary, shape(RESOURCES * 10, release == "0.11")) as large,
            ):
                sizes = [[partial(run, space, command)] for space in (small, large)]
                costs = in_turn(sizes, options.rounds * options.runs)
            ratios = [f"{more / less:.1f}x" for less, more in zip(*costs, strict=True)]
            yield [name, release, *costs, *ratios]


def units(options: argparse.Namespace) -> Iterator[list[object]]:
    yield ["Units", "`plan --recursive`", "`terragrunt find --dependencies`", "Times faster"]
    yield ["---"] * 4
    own = [str(options.binary), "plan", "--recursive", "--terraform", "1"]
    peer = [str(toolchain.install_terragrunt()), "find", "--dependencies", "--format=json"]
    for count in (UNITS // 10, UNITS):
        with holding(options.binary, estate.units(count)) as space:
            runs = [[partial(run, space, own)] * options.runs, [partial(run, space, peer)]]
            ours, theirs = in_turn(runs, options.rounds)
            yield [f"{count:,}", ours, theirs, f"{theirs.seconds / ours.seconds:.1f}"]


def real_roots(options: argparse.Namespace) -> Iterator[list[object]]:
    yield ["Root", "`plan`", "tflint"]
    yield ["---"] * 3
    with holding(options.binary, {}) as space:
        for root in [SMALL, *(root.resolve() for root in options.roots)]:
            own = [partial(run, space, [str(options.binary), "plan", str(root)])] * options.runs
            try:
                yield [
                    root.name,
                    *in_turn([own, [partial(run, space, [*tflint(), f"--chdir={root}"])]], options.rounds),
                ]
            except Failure:
                yield [root.name, *in_turn([own], options.rounds), "cannot read it"]


def hard(options: argparse.Namespace) -> Iterator[list[object]]:
    yield ["`plan` on", *(f"Release {release}" for release in RELEASES)]
    yield ["---"] * 3
    for name, files in hard_inputs.all_by_name().items():
        with holding(options.binary, files) as space:
            commands = [[str(options.binary), "plan", "--terraform", release] for release in RELEASES]
            runs = [[partial(run, space, command, OR_REFUSED)] for command in commands]
            yield [name, *in_turn(runs, options.rounds)]


def tflint() -> list[str]:
    return [str(toolchain.install_tflint()), "--call-module-type=all"]


@contextmanager
def holding(binary: Path, files: estate.Files) -> Iterator[Workspace]:
    with ExitStack() as stack:
        space = Workspace(binary, stack)
        space.write(files)
        yield space


def in_turn(contestants: Sequence[Sequence[Callable[[], Cost]]], rounds: int) -> list[Cost]:
    """The median time and the peak memory of each. They take turns, since a machine's speed drifts."""
    costs: list[list[Cost]] = [[] for _ in contestants]
    for _ in range(rounds):
        for runs, seen in zip(contestants, costs, strict=True):
            seen.extend(each() for each in runs)
    return [
        Cost(statistics.median(it.seconds for it in seen), max(it.megabytes for it in seen)) for seen in costs
    ]


def run(space: Workspace, command: list[str], codes: Sequence[int] = FINISHED) -> Cost:
    with tempfile.NamedTemporaryFile("r") as kibibytes:
        # A child's peak starts at its parent's size, so a small program has to be the parent.
        timed = [str(toolchain.install_time()), "--quiet", "--format=%M", "-o", kibibytes.name, *command]
        start = time.perf_counter()
        code = subprocess.call(timed, cwd=space.folder, env=space.environment, stdout=DEVNULL, stderr=DEVNULL)
        seconds = time.perf_counter() - start
        if code not in codes:
            raise Failure(f"{' '.join(command)} failed")
        return Cost(seconds, int(kibibytes.read()) * 1024 / 1e6)


if __name__ == "__main__":
    main()
