#!/usr/bin/env python3
"""Compares what tfstage calls blocked with what a plain plan of one real release refuses.

It tries the cases of 0.12 and later that need no server, and skips those that the release cannot read.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cli
import conformance
import toolchain
from workspace import Done, Failure, Workspace, require, squeeze, uses_aws

FOLDERS = ["cases/0.12", "cases/1", "cases/tofu", "releases"]
ERROR = re.compile(r"^Error: (.*?)(?=^Error: |^Warning: |\Z)", re.M | re.S)
PLACE = re.compile(r" on (\S+) line (\d+)")
BLOCKED = re.compile(r"cannot be determined until apply|containing type dynamic")
UNREADABLE = re.compile(
    r"Unsupported (argument|block type)|Invalid resource type|Call to unknown function"
    r"|Invalid legacy provider address|Unable to Move Resource State"  # A state of 0.12 or of OpenTofu.
)

Place = tuple[str, int]


def main() -> int:
    releases = [name for name in toolchain.RELEASES | toolchain.BETWEEN if name != "0.11"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", choices=releases, metavar="RELEASE", help=", ".join(releases))
    parser.add_argument("paths", nargs="*", type=Path, help="cases or folders of them (default: all)")
    parser.add_argument("--stages", action="store_true", help="also run the stages that tfstage prints")
    parser.add_argument("--verbose", action="store_true", help="print what the release refuses in each case")
    cli.add_shared_options(parser)
    options = parser.parse_intermixed_args()

    folders = []
    for path in options.paths or [cli.REPOSITORY / "fixtures" / folder for folder in FOLDERS]:
        if not (files := sorted(path.rglob("case.json"))):
            parser.error(f"there is no case.json under {path}")
        folders += [file.parent for file in files if is_server_free(file)]
    providers = {name for folder in folders for name in conformance.providers_of(folder)}
    toolchain.install_providers(toolchain.install_release(options.release).providers, providers)

    with ThreadPoolExecutor(options.jobs) as pool:
        tally = Counter(pool.map(lambda folder: attempt(folder, options), folders))
    counts = (f"{tally[word]} {word}" for word in ("passed", "failed", "skipped"))
    print(f"{options.release}:", ", ".join(counts))
    return 1 if tally["failed"] or not tally["passed"] else 0


def is_server_free(case: Path) -> bool:
    return "needs" not in json.loads(case.read_text()) and not uses_aws(case.parent)


def attempt(folder: Path, options: argparse.Namespace) -> str:
    try:
        with ExitStack() as stack:
            space = Workspace(options.binary, stack)
            space.copy(folder)
            space.use(options.release)
            backdate_state(space)
            real = space.terraform("plan") if space.init().ok else None
            if real is None or any(UNREADABLE.match(error) for error in errors(real)):
                return "skipped"
            if options.verbose:
                print(f"{folder}: refuses {listed(refused(real))}", flush=True)
            plan = space.plan()
            compare(space, real, plan)
            if options.stages and plan["outcome"] == "staged":
                conformance.follow(space, plan)
    except (Failure, KeyError, OSError, ValueError, subprocess.TimeoutExpired) as fault:
        print(f"{folder}: {type(fault).__name__}: {fault}", flush=True)
        return "failed"
    return "passed"


def backdate_state(space: Workspace) -> None:
    """Before 0.14 a release refuses a state that a newer one wrote, though the format is the same."""
    if (file := space.folder / "terraform.tfstate").exists():
        file.write_text(json.dumps(json.loads(file.read_text()) | {"terraform_version": "0.12.0"}))


def compare(space: Workspace, real: Done, plan: dict[str, Any]) -> None:
    found = {
        (finding["location"]["file"], finding["location"]["line"]): finding
        for finding in plan["findings"]
        if finding["severity"] == "error" and finding["location"]
    }
    others = [error for error in errors(real) if not BLOCKED.search(error)]
    if plan["outcome"] == "invalid":
        # Some releases call a value of the wrong type unknown, for as long as it is.
        require(bool(others or refused(real) & found.keys()), "tfstage alone calls it invalid")
        return
    require(not others, f"tfstage misses the error: {' '.join(others)[:300]}")
    missed, unproven = refused(real) - found.keys(), found.keys() - refused(real)
    if not real.ok:
        # A plan skips whatever depends on a blocked object, so each of the others gets a plan of its own.
        unproven = {at for at in unproven if space.terraform("plan", f"-target={found[at]['address']}").ok}
    if unproven and refused(real) and not missed:
        # Before 0.14, refresh refuses some objects only once a stage has filled the state.
        causes = {cause["address"] for at in refused(real) for cause in found[at]["causes"]}
        unproven -= refused(plan_after(space, causes))
    require(not missed and not unproven, f"missed: {listed(missed)}; false alarms: {listed(unproven)}")


def plan_after(space: Workspace, targets: set[str]) -> Done:
    """A plain plan after one stage, which is kept out of the case's own state."""
    state, copy = space.folder / "terraform.tfstate", space.folder.parent / "staged.tfstate"
    if state.exists():
        copy.write_bytes(state.read_bytes())
    space.terraform("apply", f"-state={copy}", *(f"-target={target}" for target in targets))
    return space.terraform("plan", f"-state={copy}")


def errors(done: Done) -> list[str]:
    return [squeeze(error) for error in ERROR.findall(done.stderr)]


def refused(done: Done) -> set[Place]:
    """Where the plan met an unknown value that it cannot take."""
    places = (PLACE.search(error) for error in errors(done) if BLOCKED.search(error))
    return {(place[1], int(place[2])) for place in places if place}


def listed(places: set[Place]) -> str:
    return " ".join(f"{file}:{line}" for file, line in sorted(places)) or "none"


if __name__ == "__main__":
    sys.exit(main())
