"""Stands between Terraform and one provider, and shows it only the schemas of some types.

Sending and reading all the schemas of the AWS provider takes seconds in each run.
Every other call goes through as it is.
"""

import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc

from recorder import wire
from recorder.plugin import Plugin

# The fields of the answer that map the names of types to their schemas.
BY_TYPE = (2, 3, 8, 9, 10, 11)
# These go through all the schemas too, and always answer one request alike.
REPEATED = ("GetResourceIdentitySchemas", "PrepareProviderConfig")


class Relay:
    def __init__(self, plugin: Plugin, kinds: list[str]) -> None:
        self.plugin = plugin
        kept = (
            (field, it)
            for field, values in plugin.schemas.items()
            for it in values
            if field not in BY_TYPE or wire.text(wire.decode(it), 1) in kinds
        )
        self.answers = {("GetSchema", b""): b"".join(wire.field(field, bytes(it)) for field, it in kept)}

    def service(self, call: Any) -> Any:
        return (
            grpc.unary_unary_rpc_method_handler(self.answer(call.method))
            if ".Provider/" in call.method
            else None
        )

    def answer(self, method: str) -> Callable[[bytes, Any], bytes]:
        name = method.rsplit("/", 1)[1]

        def forward(request: bytes, context: Any) -> bytes:
            try:
                answer: bytes = self.answers.get((name, request)) or self.plugin.channel.unary_unary(method)(
                    request
                )
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())
            if name in REPEATED:
                self.answers[name, request] = answer
            return answer

        return forward


def main(program: str, source: str, *kinds: str) -> None:
    """Prints the value of TF_REATTACH_PROVIDERS, and serves until its input ends."""
    home = Path.home()
    plugin = Plugin(Path(program), home, dict(os.environ))
    server = grpc.server(ThreadPoolExecutor(16), [Relay(plugin, list(kinds))])
    server.add_insecure_port(f"unix:{home}/relay")
    server.start()
    address = {"Network": "unix", "String": f"{home}/relay"}
    found = {
        "Protocol": "grpc",
        "ProtocolVersion": plugin.protocol,
        "Pid": os.getpid(),
        "Test": True,
        "Addr": address,
    }
    print(json.dumps({source: found}), flush=True)
    sys.stdin.read()
    server.stop(0)
    plugin.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
