"""The little of protocol buffers that Terraform's plugin protocol needs. Fields go by their numbers."""

from collections import defaultdict
from typing import Any

Message = dict[int, list[Any]]


def encode(*fields: bytes) -> bytes:
    """A message whose fields are numbered from 1."""
    return b"".join(field(at, it) for at, it in enumerate(fields, 1))


def field(number: int, value: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(value)) + value


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def decode(data: bytes | memoryview) -> Message:
    """Each value is a number, or a view of its bytes."""
    view, at = memoryview(data), 0
    message: Message = defaultdict(list)
    while at < len(view):
        tag, at = read_varint(view, at)
        number, at = read_varint(view, at)
        if tag & 7 == 0:
            message[tag >> 3].append(number)
        else:
            message[tag >> 3].append(view[at : at + number])
            at += number
    return message


def read_varint(view: memoryview, at: int) -> tuple[int, int]:
    number = shift = 0
    while (byte := view[at]) > 127:
        number, shift, at = number | (byte & 127) << shift, shift + 7, at + 1
    return number | byte << shift, at + 1


def text(message: Message, field: int) -> str:
    return "".join(str(part, "utf-8", "replace") for part in message[field])


def inner(message: Message, field: int) -> Message:
    return decode(message[field][0] if message[field] else b"")
