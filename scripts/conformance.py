#!/usr/bin/env python3
"""Holds tfstage against real Terraform, on temporary copies of the cases. Nothing leaves loopback.

run      runs the commands that `tfstage plan` prints, and requires an empty plan after them
migrate  applies on 0.11, runs `tfstage migrate`, and requires an empty plan and the same outputs on 0.12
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
import toolchain
from workspace import MOST_ROUNDS, Failure, Workspace, require, uses_aws

Case = dict[str, Any]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="cases or folders of them (default: all)")
    parser.add_argument("--mode", choices=["run", "migrate"], help="only this one (default: both)")
    parser.add_argument("--sample", type=cli.positive, metavar="N", help="try N cases, evenly spread")
    parser.add_argument("--no-cloud", action="store_true", help="skip AWS cases, and their large downloads")
    cli.add_shared_options(parser)
    options = parser.parse_intermixed_args()

    cases: dict[Path, Case] = {}
    for path in options.paths or [cli.REPOSITORY / "fixtures/cases"]:
        if not (files := list(path.rglob("case.json"))):
            parser.error(f"there is no case.json under {path}")
        cases |= {file.parent: json.loads(file.read_text()) for file in files}
    modes = [options.mode] if options.mode else ["run", "migrate"]
    tally = sum((try_all(cases, mode, options) for mode in modes), Counter[str]())
    return 1 if tally["failed"] or not tally["passed"] else 0


def try_all(cases: dict[Path, Case], mode: str, options: argparse.Namespace) -> Counter[str]:
    folders = sorted(folder for folder, case in cases.items() if can_run(case, mode))
    folders = [folder for folder in folders if not (options.no_cloud and uses_aws(folder))]
    if options.sample and options.sample < len(folders):
        folders = [folders[number * len(folders) // options.sample] for number in range(options.sample)]
    for folder in folders:
        for release in ["0.11", "0.12"] if mode == "migrate" else [cases[folder]["terraform"]]:
            toolchain.install_providers(toolchain.install_release(release).providers, providers_of(folder))
        if uses_aws(folder):
            toolchain.install_moto()

    def attempt(folder: Path) -> str:
        try:
            with ExitStack() as stack:
                space = Workspace(options.binary, stack)
                space.copy(folder)
                space.use(cases[folder]["terraform"])
                prepare(space, cases[folder])
                (migrate if mode == "migrate" else run)(space, cases[folder])
        except (Failure, KeyError, OSError, ValueError, subprocess.TimeoutExpired) as fault:
            print(f"{mode} {folder}: {type(fault).__name__}: {fault}", flush=True)
            return "failed"
        return "passed"

    tally = Counter(skipped=len(cases) - len(folders))
    with ThreadPoolExecutor(options.jobs) as pool:
        tally.update(pool.map(attempt, folders))
    print(f"{mode}:", ", ".join(f"{tally[word]} {word}" for word in ("passed", "failed", "skipped")))
    return tally


def prepare(space: Workspace, case: Case) -> None:
    """The mock starts empty, so what a case's state holds has to be made again."""
    if group := case.get("plugins"):
        toolchain.install_providers(group, ["aws"])
        space.more_plugins = [group]
    if "before" in case:
        (space.folder / "terraform.tfstate").unlink()
        edited = (space.folder / "main.tf").read_text()
        space.write({"main.tf": (space.folder / "before/main.tf").read_text()})
        space.init().require_success("init")
        before: list[list[str]] = [*case["before"], []]
        for targets in before:
            space.terraform("apply", *(f"-target={it}" for it in targets)).require_success("the apply before")
        space.write({"main.tf": edited})


def providers_of(folder: Path) -> set[str]:
    """Every word that starts a quoted name, which covers the providers of all types, in the state too."""
    texts = (file.read_text(errors="replace") for file in folder.rglob("*") if file.is_file())
    return {word for text in texts for word in re.findall(r'"([a-z]+)[_"]', text)}


def can_run(case: Case, mode: str) -> bool:
    """A case with no way through still shows, in `run`, that a plain plan fails."""
    return "needs" not in case and (mode == "run" or (case["terraform"] == "0.11" and gets_through(case)))


def gets_through(case: Case) -> bool:
    return case["outcome"] in ("single", "staged") or bool(case.get("fixable"))


def run(space: Workspace, case: Case) -> None:
    plan = space.plan()
    expected = [case["outcome"], *(["single"] if "fails" in case else [])]
    require(plan["outcome"] in expected, f"the outcome is {plan['outcome']}, not {case['outcome']}")
    if plan["outcome"] != "single" and "fails" not in case:
        require(not (space.init().ok and space.terraform("plan").ok), "false alarm: a plain plan passes")
    if gets_through(case):
        follow(space, plan)


def follow(space: Workspace, plan: Case) -> None:
    """Does what a user would do with the plan."""
    if plan["outcome"] == "needs-edit":
        space.tfstage("fix", "--write", "--terraform", space.release.flag)
    space.init().require_success("init")
    for _ in range(MOST_ROUNDS):
        for stage in plan["stages"]:
            # An incomplete plan has no plain apply, only the advice to plan again.
            if stage["targets"] or plan["complete"]:
                space.shell(stage["command"]).require_success(stage["command"])
        if plan["complete"]:
            require(not (left := space.pending_changes()), f"still to change afterwards: {left}")
            return
        plan = space.plan()
    raise Failure(f"the plan is not complete after {MOST_ROUNDS} rounds")


def migrate(space: Workspace, case: Case) -> None:
    originals = {path: path.read_bytes() for path in space.folder.rglob("*.tf")}
    follow(space, space.plan())
    before = space.outputs()
    # Undoes `fix`, since `migrate` has to get there by itself.
    for path, text in originals.items():
        path.write_bytes(text)

    for command in json.loads(space.tfstage("migrate", "--format", "json").stdout)["commands"]:
        if command.startswith("terraform state mv "):
            space.shell(command).require_success(command)
    done = space.tfstage("migrate", "--write", "--format", "json")
    migration = json.loads(done.stdout)
    if not case.get("migratable", True):
        require(
            done.code == 2 and bool(migration["findings"]), "migrate leaves nothing for a person to settle"
        )
        return
    wanted = case.get("migrated", "")
    require(bare(wanted) in bare("".join(path.read_text() for path in originals)), f"no {wanted} is written")

    space.check_upgrade(migration, before)


def bare(code: str) -> str:
    """Code without its layout."""
    return "".join(code.split()).replace(",]", "]")


if __name__ == "__main__":
    sys.exit(main())
