#!/usr/bin/env python3
"""Lets real Terraform judge tfstage on generated configurations, and shrinks each disagreement.

outcome               tfstage calls a plan blocked exactly when Terraform does
stages-work           the printed stages work, after `fix` where it is asked for
required-stages-work  so do the required ones alone
stages-needed         leaving out a required one fails
dead-end              where there are no stages, a stage for each block does not help either
migration             after `migrate`, 0.12 changes nothing, or a finding is upstream of the change

Counted strictly, a blocked plan that got only a warning disagrees too, and so does a configuration
that Terraform rejects for another reason unless tfstage calls it invalid.

With --edits, each configuration is applied and then edited:

stages-work           the printed stages work
destroys-as-said      each destroys what it says it does
needless-destroy      together they destroy nothing that a plain apply of the edit keeps

With --aws, each is an estate on a mock, most of them applied and then edited:

outcome               tfstage and Terraform find the same blocks blocked; strictly, with no warning
stages-work           the printed stages work

With --to, each is applied on 0.11 or 0.12:

upgrade               the steps of `migrate --to` work, also when they are asked for again midway, and
                      end in an empty plan with the same objects and outputs, and in code that passes
                      `fmt -check`; or else a warning is upstream of the change

With --apply and --rekey, only the seeds count that need stages, and for --rekey that have unknown keys:

apply                 `tfstage apply` gets to a plan that passes, and `--destroy` then leaves nothing,
                      also of what is half applied
rekey                 after `fix --rekey` the plan only moves, every value stays, and where tfstage finds
                      nothing blocked any more, one apply makes it all from nothing
"""

import argparse
import itertools
import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import cli
import toolchain
from generated.apply_judge import is_staged, judge_apply
from generated.aws import generate_estate
from generated.aws_judge import Cloud, judge_estate
from generated.edit_judge import judge_edit
from generated.edits import generate_edit
from generated.generator import generate, generate_for_upgrade
from generated.grammar import BEFORE_UPGRADE
from generated.judge import Verdict, judge
from generated.sandbox import PROVIDERS
from generated.shrinker import shrink
from generated.tree import Configuration
from generated.upgrade_judge import judge_upgrade


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--release", action="append", choices=toolchain.RELEASES, help="may be repeated (default: all)")
    add("--count", type=cli.positive, default=50, metavar="N", help="seeds for each release (default: 50)")
    add("--seed", type=int, default=0, metavar="N", help="the first seed (default: 0)")
    add("--shrink", type=int, default=200, metavar="N", help="most tries at shrinking one (default: 200)")
    add("--out", type=Path, default=cli.REPOSITORY / "target/disagreements", help="where they are written")
    add("--no-migration", dest="migration", action="store_false", help="judge only the plans of 0.11")
    add("--edits", action="store_true", help="judge edits to what has been applied")
    add("--aws", action="append", choices=toolchain.AWS, help="judge estates on this version of the provider")
    add("--to", choices=("1", "tofu"), help="judge the upgrade to this release")
    add("--apply", action="store_true", help="judge `tfstage apply`")
    add("--rekey", action="store_true", help="judge `tfstage fix --rekey`")
    cli.add_shared_options(parser)
    options = parser.parse_args()

    disagreements = 0
    for major in options.aws or []:
        toolchain.install_release("1")
        with ExitStack() as stack:
            cloud = Cloud(toolchain.AWS[major], options.binary, stack)
            attempt_one = partial(attempt_estate, options, cloud, major)
            disagreements += tally(options, f"aws {major}", attempt_one, itertools.count(options.seed))
    releases = options.release or (BEFORE_UPGRADE if options.to else toolchain.RELEASES)
    if options.to and not set(releases) <= BEFORE_UPGRADE.keys():
        parser.error("--to starts from 0.11 or 0.12")
    if options.rekey and not set(options.release or ["none"]) <= {"1", "tofu"}:
        parser.error("--rekey needs --release 1 or --release tofu")
    for release in [] if options.aws else releases:
        for needed in {release, options.to or ("0.12" if release == "0.11" else release)}:
            toolchain.install_providers(toolchain.install_release(needed).providers, PROVIDERS)
        chosen = attempt_upgrade if options.to else attempt_edit if options.edits else attempt
        seeds: Iterable[int] = itertools.count(options.seed)
        if options.apply or options.rekey:
            chosen, seeds = attempt_apply, filter(partial(needs_stages, options, release), seeds)
        disagreements += tally(options, release, partial(chosen, options, release), seeds)
    return 1 if disagreements else 0


def tally(
    options: argparse.Namespace, name: str, attempt: Callable[[int], Verdict], seeds: Iterable[int]
) -> int:
    """Prints the figures, and returns how many disagree."""
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = list(pool.map(attempt, itertools.islice(seeds, options.count)))
    words = Counter(word for verdict in verdicts for word in verdict.words)
    broken = sum(bool(verdict.broken) for verdict in verdicts)
    details = ", ".join(f"{count} {word}" for word, count in words.most_common())
    strictly = sum(not verdict.agrees_strictly for verdict in verdicts)
    print(f"{name}: {broken} of {len(verdicts)} disagree, {strictly} strictly ({details})", flush=True)
    return broken


def attempt_estate(options: argparse.Namespace, cloud: Cloud, major: str, seed: int) -> Verdict:
    verdict = judge_estate(generate_estate(toolchain.AWS[major], seed), cloud)
    if not verdict.agrees_strictly:
        folder = options.out / f"aws-{major}-{verdict.broken or 'strictly'}-{seed}"
        write(folder, verdict, f"just differential --aws {major} --seed {seed} --count 1")
        print(f"{folder}: {verdict.complaint}", flush=True)
    return verdict


def attempt(options: argparse.Namespace, release: str, seed: int) -> Verdict:
    configuration = generate(release, seed)._replace(migrates=release == "0.11" and options.migration)
    first = last = judge(configuration, options.binary)
    if not first.broken:
        return first

    def shows(candidate: Configuration) -> bool:
        nonlocal last
        verdict = judge(candidate, options.binary, like=first)
        if verdict.broken == first.broken and headline(verdict) == headline(first):
            last = verdict
        return last is verdict

    shrink(configuration, shows, options.shrink)
    folder = options.out / f"{release}-{first.broken}-{seed}"
    write(folder, last, f"just differential --release {release} --seed {seed} --count 1")
    print(f"{folder}: {last.complaint}", flush=True)
    return first


def attempt_edit(options: argparse.Namespace, release: str, seed: int) -> Verdict:
    verdict = judge_edit(generate_edit(release, seed), options.binary)
    if verdict.broken:
        folder = options.out / f"{release}-edit-{verdict.broken}-{seed}"
        write(folder, verdict, f"just differential --edits --release {release} --seed {seed} --count 1")
        print(f"{folder}: {verdict.complaint}", flush=True)
    return verdict


def attempt_upgrade(options: argparse.Namespace, release: str, seed: int) -> Verdict:
    verdict = judge_upgrade(generate_for_upgrade(release, seed), options.to, seed, options.binary)
    if verdict.broken:
        folder = options.out / f"{release}-to-{options.to}-{seed}"
        command = f"just differential --to {options.to} --release {release} --seed {seed} --count 1"
        write(folder, verdict, command)
        print(f"{folder}: {verdict.complaint}", flush=True)
    return verdict


def needs_stages(options: argparse.Namespace, release: str, seed: int) -> bool:
    return is_staged(generate(release, seed), options.binary, "unknown-for-each" if options.rekey else None)


def attempt_apply(options: argparse.Namespace, release: str, seed: int) -> Verdict:
    verdict = judge_apply(generate(release, seed), options.binary, options.rekey)
    if verdict.broken:
        folder = options.out / f"{release}-{verdict.broken}-{seed}"
        write(
            folder,
            verdict,
            f"just differential --{verdict.broken} --release {release} --seed {seed} --count 1",
        )
        print(f"{folder}: {verdict.complaint}", flush=True)
    return verdict


def headline(verdict: Verdict) -> list[str]:
    """How Terraform's first error starts. Shrinking must not trade it for that of an invalid file."""
    return re.findall(r"Error: (\w+ \w+)", verdict.complaint)[:1]


def write(folder: Path, verdict: Verdict, command: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    note = "\n".join([f"{verdict.broken}: {verdict.complaint}", f"Found by: {command}\n", *verdict.log])
    for name, text in (verdict.files | {"NOTE": note}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


if __name__ == "__main__":
    sys.exit(main())
