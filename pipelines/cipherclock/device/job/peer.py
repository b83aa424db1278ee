"""A library as a source of answers: its payload is built for this machine, and asked."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from cipherclock import catalogue
from cipherclock.build.payload import Payload, Program
from cipherclock.build.programs import start_command
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import InputError
from cipherclock.plan.own_algorithms import OwnAlgorithm, Peer
from cipherclock.plan.planned import Planned
from cipherclock.plan.timing import Timings
from cipherclock.raw.schema import Route, Scope, Series
from cipherclock.reference import function
from cipherclock.reference.vectors import Vector

_FIELDS = {
    "aead": ("secret", "nonce", "associated", "input"),
    "cipher": ("secret", "nonce", "input"),
    "mac": ("secret", "input"),
}


@dataclass(frozen=True)
class PeerOnHost:
    """It takes and gives what a user's Python function does."""

    check: ClassVar[str] = "agrees-with"

    peer: Peer
    declared: OwnAlgorithm
    line_for: Callable[[Planned, Vector], str]

    @property
    def place(self) -> str:
        return f"own_algorithms.{self.declared.traits.name}.agrees_with: {self.peer.name}"

    def __call__(self, *arguments: bytes) -> list[bytes]:
        traits = self.declared.traits
        if not traits.public_key_bytes:
            given = dict(zip(_FIELDS.get(traits.family, ("input",)), arguments, strict=True))
            return self.ask(traits.operations[0], Vector(0, **given))
        seed, message = arguments
        private, public = _pair(self, seed)
        [made] = self.ask(traits.operations[0], Vector(0, private, public, input=message))
        if traits.family == "signature":
            return [public, private, made]
        return [public, private, made[: -traits.secret_bytes], made[-traits.secret_bytes :]]

    def ask(self, operation: str, vector: Vector) -> list[bytes]:
        name, own = self.peer.name, self.peer.own
        is_java = (own.traits if own else catalogue.LIBRARIES[name]).is_java
        route, algorithm = Route.JVM if is_java else Route.NATIVE, self.declared.traits.name
        series = Series(name, algorithm, operation, Scope.MESSAGE, "auto", "any", route, "")
        planned = Planned(series, (), Timings().native, own=own, declared=self.declared)
        paths = [str(each.path) for each in _program(self, route).files]
        limit_s = function.limit_s(len(vector.input))
        try:
            done = subprocess.run(
                [*start_command(route, paths), "answer"],
                input=self.line_for(planned, vector) + "\n",
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=limit_s,
            )
        except subprocess.TimeoutExpired:
            cause = f"it gave no answer to {operation} in {limit_s:.0f} s"
            raise InputError(self.place, cause, "Mend it.") from None
        if done.returncode:
            cause = f"it ended with status {done.returncode} when asked to {operation}"
            raise InputError(self.place, cause, f"Mend it.\n{done.stderr[-500:]}".strip())
        said = json.loads(done.stdout[done.stdout.rindex('{"size_bytes') :].splitlines()[0])
        if "answer" not in said:
            cause = f"it cannot {operation}: {said['reason'] or 'its call failed'}"
            raise InputError(self.place, cause, "Name a library that can, on this machine.")
        return [bytes.fromhex(said[part]) for part in ("answer", "point") if part in said]


@cache
def _program(asked: PeerOnHost, route: Route) -> Program:
    return Payload().program(host_abi(), asked.peer.name, route, asked.peer.own)


@cache
def _pair(asked: PeerOnHost, seed: bytes) -> list[bytes]:
    """A library takes no seed, so its first pair for each is kept."""
    return asked.ask("keygen", Vector())
