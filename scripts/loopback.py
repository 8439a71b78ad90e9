"""Keeps the AWS provider on this machine."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


@contextmanager
def closed_port() -> Iterator[int]:
    """A loopback port that is ours and refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def dead_end_proxy(port: int) -> dict[str, str]:
    """Environment variables that send every request for another host to a closed port."""
    address = f"http://127.0.0.1:{port}"
    return {"HTTP_PROXY": address, "HTTPS_PROXY": address, "NO_PROXY": "127.0.0.1"}


def aws_provider(generation: str, port: int, services: Iterable[str], *settings: str) -> str:
    """A provider block with made-up credentials, whose `services` are at a loopback port."""
    switches = ["skip_credentials_validation", "skip_metadata_api_check", "skip_requesting_account_id"]
    legacy = generation == "legacy"
    switches += ["skip_get_ec2_platforms", "s3_force_path_style"] if legacy else ["s3_use_path_style"]
    lines = [*settings, 'access_key = "test"', 'secret_key = "test"', "max_retries = 1"]
    lines += [f"{switch} = true" for switch in switches]
    lines += ["endpoints {", *(f'{service} = "http://127.0.0.1:{port}"' for service in services), "}"]
    return "\n".join(['provider "aws" {', *lines, "}", ""])
