"""A small PostgreSQL client for throw-away clusters: Unix socket, no password, values as text."""

from __future__ import annotations

import socket
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Optional

Row = tuple[Optional[str], ...]

PROTOCOL_3 = 3 << 16
CANCEL_REQUEST = 1234 << 16 | 5678


class Column(NamedTuple):
    """A result column as the server describes it; `type` is an OID."""

    name: str
    type: int
    typmod: int


@dataclass
class Result:
    columns: list[Column] = field(default_factory=list)
    data: list[bytes] = field(default_factory=list)  # The rows as they were sent.
    tag: str = ""

    @property
    def rows(self) -> list[Row]:
        return [_row(body) for body in self.data]


class SqlError(Exception):
    """An error from the server. Notices have the same fields, and are kept instead of raised."""

    def __init__(self, body: bytes) -> None:
        fields = {part[:1]: part[1:] for part in body.decode(errors="replace").split("\0")}
        self.severity = fields.get("V", "")
        self.sqlstate = fields.get("C", "")
        self.message = fields.get("M", "")
        self.detail = fields.get("D", "")
        self.hint = fields.get("H", "")
        super().__init__(f"{self.severity} {self.sqlstate}: {self.message}")


class Connection:
    """`parameters` go in the startup packet: user, database, and any setting."""

    def __init__(self, socket_path: str, parameters: Mapping[str, object]) -> None:
        self.notices: list[SqlError] = []
        self.pid = 0
        self._secret = b""
        self._path = socket_path
        self._socket = socket.socket(socket.AF_UNIX)
        self._input = self._socket.makefile("rb")
        pairs = b"".join(_string(key) + _string(str(value)) for key, value in parameters.items())
        try:
            self._socket.connect(socket_path)
            self._socket.sendall(_message(b"", struct.pack("!i", PROTOCOL_3), pairs, b"\0"))
            self.receive()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    def run(self, sql: str) -> Result:
        """Runs statements by the simple protocol, and returns the result of the last."""
        self.send(sql)
        return self.receive()

    def rows(self, sql: str) -> list[Row]:
        return self.run(sql).rows

    def value(self, sql: str) -> str | None:
        """The one column of the one row."""
        ((value,),) = self.rows(sql)
        return value

    def text(self, sql: str) -> str:
        """The first column, a line per row."""
        return "\n".join(row[0] or "" for row in self.rows(sql))

    def plan(self, sql: str, options: str = "COSTS OFF") -> str:
        return self.text(f"EXPLAIN ({options}) {sql}")

    def prepare(self, name: str, sql: str, types: Sequence[int] = ()) -> list[Column]:
        """Parse and Describe, as a driver prepares a statement."""
        oids = struct.pack(f"!h{len(types)}I", len(types), *types)
        self._socket.sendall(
            _message(b"P", _string(name), _string(sql), oids)
            + _message(b"D", b"S", _string(name))
            + _message(b"S")
        )
        return self.receive().columns

    def execute(self, name: str, *parameters: object) -> Result:
        """Bind, Describe and Execute, for a statement from prepare(). None is NULL."""
        self._socket.sendall(_bind("", name, parameters) + _execute("", 0) + _message(b"S"))
        return self.receive()

    def bind(self, portal: str, sql: str, *parameters: object) -> None:
        """Plans and starts a named portal, which lasts until the transaction block ends."""
        self._socket.sendall(
            _message(b"P", _string(""), _string(sql), struct.pack("!h", 0))
            + _bind(portal, "", parameters)
            + _message(b"S")
        )
        self.receive()

    def fetch(self, portal: str, count: int = 0) -> Result:
        """The portal's next rows, as a driver with a fetch size reads them. 0 is all the rest."""
        self._socket.sendall(_execute(portal, count) + _message(b"S"))
        return self.receive()

    def send(self, sql: str) -> None:
        """Starts statements without waiting for them; receive() collects the result."""
        self._socket.sendall(_message(b"Q", _string(sql)))

    def receive(self) -> Result:
        """Raises SqlError if the statement failed, and ConnectionError if the server is gone."""
        finished, current = None, Result()
        error = None
        while True:
            header = self._input.read(5)
            if len(header) < 5:
                raise error or ConnectionError("the server closed the connection")
            kind, body = header[:1], self._input.read(int.from_bytes(header[1:], "big") - 4)
            if kind == b"D":
                current.data.append(body)
            elif kind == b"T":
                current.columns = _columns(body)
            elif kind == b"C":
                current.tag = body[:-1].decode()
                finished, current = current, Result()
            elif kind == b"N":
                self.notices.append(SqlError(body))
            elif kind == b"E":
                error = SqlError(body)
            elif kind == b"K":
                self.pid, self._secret = int.from_bytes(body[:4], "big"), body[4:]
            elif kind == b"G":
                self._socket.sendall(_message(b"f", _string("this client has no COPY FROM STDIN")))
            elif kind == b"Z":
                if error:
                    raise error
                return finished or current

    def cancel(self) -> None:
        """Asks the server to cancel the running statement, as Ctrl-C does in psql."""
        with socket.socket(socket.AF_UNIX) as side:
            side.connect(self._path)
            side.sendall(_message(b"", struct.pack("!ii", CANCEL_REQUEST, self.pid), self._secret))
            side.recv(1)  # The server closes the socket once it has passed the request on.


def _string(text: str) -> bytes:
    return text.encode() + b"\0"


def _message(kind: bytes, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return kind + struct.pack("!i", len(body) + 4) + body


def _bind(portal: str, statement: str, parameters: Sequence[object]) -> bytes:
    values = struct.pack("!hh", 0, len(parameters)) + b"".join(map(_parameter, parameters))
    return _message(b"B", _string(portal), _string(statement), values, struct.pack("!h", 0))


def _execute(portal: str, count: int) -> bytes:
    describe = _message(b"D", b"P", _string(portal))
    return describe + _message(b"E", _string(portal), struct.pack("!i", count))


def _parameter(value: object) -> bytes:
    if value is None:
        return struct.pack("!i", -1)
    data = str(value).encode()
    return struct.pack("!i", len(data)) + data


def _columns(body: bytes) -> list[Column]:
    attributes = struct.Struct("!IhIhih")
    columns = []
    start = 2
    while start < len(body):
        end = body.index(0, start)
        _, _, type_oid, _, typmod, _ = attributes.unpack_from(body, end + 1)
        columns.append(Column(body[start:end].decode(), type_oid, typmod))
        start = end + 1 + attributes.size
    return columns


def _row(body: bytes) -> Row:
    values: list[str | None] = []
    start = 2
    while start < len(body):
        (length,) = struct.unpack_from("!i", body, start)
        start += 4
        values.append(None if length < 0 else body[start : start + length].decode())
        start += max(length, 0)
    return tuple(values)
