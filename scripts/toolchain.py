#!/usr/bin/env python3
"""Installs the pinned Terraform releases and providers from conda-forge, and moto from PyPI.

Everything goes under $TFSTAGE_TOOLCHAIN (default ~/.cache/tfstage-toolchain), and a part that is
already there is left alone. Needs Linux on x86-64 and micromamba.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

ROOT = Path(os.environ.get("TFSTAGE_TOOLCHAIN", Path.home() / ".cache/tfstage-toolchain")).resolve()
MOTO = "moto[server]==5.2.7"
TFLINT = "tflint=0.62.1"
TERRAGRUNT = "terragrunt=1.0.6"
TIME = "time=1.10"


class Release(NamedTuple):
    package: str
    version: str
    program: str
    link: str
    providers: str

    @property
    def binary(self) -> Path:
        return ROOT / "bin" / self.link

    @property
    def flag(self) -> str:
        """The release as `tfstage --terraform` takes it."""
        return f"tofu-{self.version}" if self.program == "tofu" else self.version


RELEASES = {
    "0.11": Release("terraform", "0.11.14", "terraform", "terraform-0.11", "legacy"),
    "0.12": Release("terraform", "0.12.31", "terraform", "terraform-0.12", "legacy"),
    "1": Release("terraform", "1.15.5", "terraform", "terraform-1", "modern"),
    "tofu": Release("opentofu", "1.11.5", "tofu", "tofu", "modern"),
}

# The other releases that conda-forge has, which are installed only on demand.
BETWEEN = {
    version: Release("terraform", version, "terraform", f"terraform-{version}", "modern")
    for version in [
        "0.13.7",
        "1.3.9",
        "1.5.7",
        "1.7.5",
        "1.8.5",
        "1.9.8",
        "1.10.3",
        "1.11.2",
        "1.13.5",
        "1.14.9",
    ]
} | {"tofu-1.9.1": Release("opentofu", "1.9.1", "tofu", "tofu-1.9.1", "modern")}

# The versions of the AWS provider that generated estates run on.
AWS = {"5": "5.100.0", "6": "6.46.0"}

PROVIDERS = {
    "legacy": {
        "archive": "1.3.0",
        "aws": "2.70.0",
        "azurerm": "1.44.0",
        "external": "1.2.0",
        "google": "2.18.1",
        "http": "1.2.0",
        "kubernetes": "1.13.3",
        "local": "1.4.0",
        "null": "2.1.2",
        "random": "2.3.0",
        "template": "2.2.0",
        "tls": "2.2.0",
    },
    "modern": {
        "archive": "2.7.1",
        "aws": "5.100.0",
        "local": "2.5.3",
        "null": "3.2.4",
        "random": "3.7.2",
        "template": "2.2.0",
        "tls": "4.1.0",
    },
    "newest": {"aws": "6.46.0"},
    # Those of 0.12, where later releases look for them.
    "onward": {"aws": "2.70.0"},
    # Utility providers whose facts ship, and that no fixture applies.
    "extra": {
        "cloudinit": "2.4.0",
        "external": "2.4.0",
        "http": "3.6.0",
        "time": "0.14.0",
    },
}


def main() -> None:
    parts = [*RELEASES, "moto"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    for part in parser.parse_args().parts or parts:
        if part in RELEASES:
            group = install_release(part).providers
            install_providers(group, PROVIDERS[group])
        elif part == "moto":
            install_moto()
        else:
            parser.error(f"there is no part named {part}: choose from {', '.join(parts)}")
    print(ROOT)


def install_release(name: str) -> Release:
    release = (RELEASES | BETWEEN)[name]
    prefix = install_package(name, f"{release.package}={release.version}")
    link(release.binary, prefix / "bin" / release.program)
    return release


def install_providers(group: str, names: Collection[str]) -> None:
    """Installs those of `names` that the group has."""
    plugins(group).mkdir(parents=True, exist_ok=True)
    for name, version in PROVIDERS[group].items():
        missing = [place for place in plugin_files(group, name) if not place.exists()]
        if name not in names or not missing:
            continue
        for place in missing:
            place.parent.mkdir(parents=True, exist_ok=True)
            place.hardlink_to(install_provider(name, version))


def install_provider(name: str, version: str) -> Path:
    """Returns its program."""
    prefix = install_package(f"{name}-{version}", f"terraform-provider-{name}={version}")
    found = sorted(prefix.rglob(f"terraform-provider-{name}*"))
    return next(path for path in found if path.is_file() and os.access(path, os.X_OK)).resolve()


def plugin_files(group: str, name: str) -> list[Path]:
    """Where the releases look for a provider."""
    version = PROVIDERS[group][name]
    file = f"terraform-provider-{name}_v{version}"
    if group == "legacy":
        return [plugins(group) / f"{file}_x4"]
    return [
        plugins(group) / registry / "hashicorp" / name / version / "linux_amd64" / file
        for registry in ("registry.terraform.io", "registry.opentofu.org")
    ]


def install_tflint() -> Path:
    """Installs a peer for the benchmarks, and returns its program."""
    return install_package("tflint", TFLINT) / "bin/tflint"


def install_terragrunt() -> Path:
    """Installs a peer for the benchmarks, and returns its program."""
    return install_package("terragrunt", TERRAGRUNT) / "bin/terragrunt"


def install_time() -> Path:
    """Installs GNU time, and returns its program."""
    return install_package("time", TIME) / "bin/time"


def install_moto() -> Path:
    """Installs a local stand-in for the AWS API, and returns its program."""
    server = install_python("moto", MOTO) / "bin/moto_server"
    link(ROOT / "bin/moto_server", server)
    return server


def install_python(name: str, *packages: str) -> Path:
    """Returns the virtual environment that has them."""
    prefix = ROOT / "envs" / name
    if not (prefix / ".done").exists():
        print("installing", *packages, file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        subprocess.run(
            [prefix / "bin/pip", "install", "-q", "--disable-pip-version-check", *packages], check=True
        )
        (prefix / ".done").touch()
    return prefix


def plugins(group: str) -> Path:
    """The `-plugin-dir` of a group of providers."""
    return ROOT / f"plugins-{group}"


def environment(home: Path) -> dict[str, str]:
    """An environment for Terraform that has none of the user's settings or credentials."""
    settings = home / "empty.tfrc"
    settings.touch()
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "TF_CLI_CONFIG_FILE": str(settings),
        "TF_IN_AUTOMATION": "1",
        "TF_INPUT": "0",
        "CHECKPOINT_DISABLE": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def install_package(name: str, package: str) -> Path:
    prefix = ROOT / "envs" / name
    if not (prefix / ".done").exists():
        if not shutil.which("micromamba"):
            sys.exit(f"micromamba is not on PATH, and is needed to install {package}")
        print(f"installing {package}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        create = ["micromamba", "create", "-y", "-q", "--no-deps", "-c", "conda-forge", "-p", str(prefix)]
        subprocess.run([*create, package], check=True, stdout=subprocess.DEVNULL)
        (prefix / ".done").touch()
    return prefix


def link(place: Path, target: Path) -> None:
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.unlink(missing_ok=True)  # A link whose target has moved.
        place.symlink_to(target)


if __name__ == "__main__":
    main()
