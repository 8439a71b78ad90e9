"""A provider's process, and the calls that Terraform would make to it."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import grpc
import msgpack

from . import wire
from .values import UNKNOWN, Body, Steps

COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
LOGS = [
    "TF_LOG_SDK",
    "TF_LOG_SDK_PROTO",
    "TF_LOG_SDK_FRAMEWORK",
    "TF_LOG_SDK_MUX",
    "TF_LOG_SDK_HELPER_SCHEMA",
]
# The names of each call in versions 5 and 6 of the protocol.
METHODS = {
    "schema": ("GetSchema", "GetProviderSchema"),
    "prepare": ("PrepareProviderConfig", "ValidateProviderConfig"),
    "configure": ("Configure", "ConfigureProvider"),
    "validate": ("ValidateResourceTypeConfig", "ValidateResourceConfig"),
    "plan": ("PlanResourceChange", "PlanResourceChange"),
}
NO_NETWORK = re.compile(r"dial (tcp|udp)|network is unreachable|no such host|connection refused")
# Seconds. With no network, only a request that is tried again and again takes so long.
PATIENCE = 4


class Refused(Exception):
    """The provider answered with an error."""

    @property
    def needs_server(self) -> bool:
        return bool(NO_NETWORK.search(str(self)))


class Lost(Refused):
    """It hung, or it crashed and has been started again."""


class Plan(NamedTuple):
    state: Body
    requires_replace: set[Steps]
    is_sdk: bool


class Plugin:
    def __init__(self, binary: Path, home: Path, environment: dict[str, str]) -> None:
        self.binary, self.home, self.environment = binary, home, environment
        self.settings: bytes | None = None
        self.start()

    def start(self) -> None:
        environment = (
            self.environment | dict.fromkeys(LOGS, "off") | {"HOME": str(self.home), "TMPDIR": str(self.home)}
        )
        environment |= {"TF_PLUGIN_MAGIC_COOKIE": COOKIE, "PLUGIN_PROTOCOL_VERSIONS": "5,6", "GOGC": "400"}
        environment |= {"AWS_EC2_METADATA_DISABLED": "true", "PATH": os.defpath, "GOMAXPROCS": "1"}
        # A failed lookup of a name is tried again for minutes, and a proxy that is down is not.
        environment["HTTPS_PROXY"] = "http://127.0.0.1:1"
        environment[f"TF_LOG_PROVIDER_{self.binary.name.split('_')[0].split('-')[-1].upper()}"] = "off"
        self.process = subprocess.Popen(
            [self.binary], cwd=self.home, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self.process.stdout
        handshake = self.process.stdout.readline().decode().split("|")
        if len(handshake) < 5 or handshake[1] not in ("5", "6"):
            raise SystemExit(f"{self.binary} is no provider for Terraform 0.12 or later")
        self.protocol = int(handshake[1])
        self.channel = grpc.insecure_channel(
            f"unix:{handshake[3]}", [("grpc.max_receive_message_length", -1)]
        )
        # A provider that is made of several learns in this call which of them has each type.
        self.schemas = self.call("schema", patience=120)
        if self.settings is not None:
            self.call("configure", b"1.15.5", self.settings, patience=120)

    def stop(self) -> None:
        self.channel.close()
        self.process.kill()
        self.process.wait()

    def call(self, name: str, *fields: bytes, patience: int = PATIENCE) -> wire.Message:
        method = f"/tfplugin{self.protocol}.Provider/{METHODS[name][self.protocol - 5]}"
        try:
            return wire.decode(self.channel.unary_unary(method)(wire.encode(*fields), timeout=patience))
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise Refused(error.details()) from None
            if name == "schema":
                raise SystemExit(f"{self.binary} gives no schemas: {error.details()}") from None
            if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise Lost("dial tcp") from None
            if name == "configure":
                self.settings = None
            self.stop()
            self.start()
            raise Lost("a crash") from None

    def configure(self, settings: Body) -> None:
        """The provider keeps these settings when it is started again."""
        prepared = self.call("prepare", pack(settings))[1] if self.protocol == 5 else []
        value = bytes(prepared[0]) if prepared else pack(settings)
        check(self.call("configure", b"1.15.5", value or pack(settings), patience=15)[1])
        self.settings = value or pack(settings)

    def validate(self, kind: str, config: Body) -> list[tuple[Steps, str]]:
        return errors(self.call("validate", kind.encode(), pack(config))[1])

    def plan(self, kind: str, prior: Body | None, proposed: Body, config: Body) -> Plan:
        answer = self.call("plan", kind.encode(), pack(prior), pack(proposed), pack(config))
        check(answer[4])
        packed = wire.inner(answer, 1)[1]
        state = msgpack.unpackb(packed[0], ext_hook=lambda *_: UNKNOWN) if packed else None
        if not isinstance(state, dict):
            raise Refused("there is no plan")
        return Plan(state, {steps(wire.decode(it)) for it in answer[2]}, bool(answer[5]))


def pack(value: Any) -> bytes:
    return wire.encode(msgpack.packb(value, default=lambda _: msgpack.ExtType(0, b"\0")))


def steps(path: wire.Message) -> Steps:
    """The names in a path, without its keys."""
    return tuple(name for step in path[1] if (name := wire.text(wire.decode(step), 1)))


def errors(diagnostics: list[memoryview]) -> list[tuple[Steps, str]]:
    found = (wire.decode(it) for it in diagnostics)
    return [
        (steps(wire.inner(it, 4)), f"{wire.text(it, 2)}: {wire.text(it, 3)}") for it in found if it[1] == [1]
    ]


def check(diagnostics: list[memoryview]) -> None:
    if found := errors(diagnostics):
        raise Refused(found[0][1])
