"""The options of the scripts that hold tfstage against real Terraform."""

import argparse
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    built = str(REPOSITORY / "target/debug/tfstage")
    parser.add_argument("--binary", type=program, default=built, help="tfstage (default: the debug build)")
    parser.add_argument("--jobs", type=positive, default=2, metavar="N", help="how many at once (default: 2)")


def program(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not there: run `cargo build`")
    return Path(text).resolve()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)
