"""The size that a launch of the experiment `code-size` records."""

import sys
from functools import cache
from typing import NamedTuple

from cipherclock.build import footprint, sources
from cipherclock.build.payload import Payload
from cipherclock.plan.planned import Planned

# Its algorithms are templates, which are compiled into their caller and so cannot be traced.
_UNTRACEABLE = ("cryptopp",)
_TRACED_BYTES = 64


class Code(NamedTuple):
    code_bytes: int
    code_basis: str


@cache
def of(planned: Planned, payload: Payload, abi: str) -> Code:
    """For all usual operations of its algorithm together. Untraced, it is the whole payload's."""
    library, builder = planned.series.library, payload.builder
    if not planned.own and (planned.library.part_of_android or not sources.is_pinned(library)):
        return Code(0, "part of Android")
    if builder and not planned.own and planned.is_java:
        return Code(footprint.of_classes(library, _lines(planned)), "loaded classes")
    is_traceable = library not in _UNTRACEABLE and sys.platform == "linux" and not planned.own
    if builder and builder.compiler != "termux" and is_traceable and footprint.can_trace_calls():
        chosen = builder.toolchain_of(abi)
        return Code(footprint.of_calls(library, chosen, _lines(planned)), "linked calls")
    program = payload.program(abi, library, planned.series.route, planned.own)
    return Code(sum(each.path.stat().st_size for each in program.files), "whole payload")


def _lines(planned: Planned) -> str:
    # Imported late: a run with nothing to measure need not load the reference code.
    from cipherclock.device.job import launch_line

    algorithm, lines = planned.algorithm, []
    for operation in algorithm.operations:
        has_message = algorithm.has_message and operation != "keygen"
        size_bytes = min(_TRACED_BYTES, algorithm.max_bytes or _TRACED_BYTES) * has_message
        route = "jvm" if planned.is_java else "native"
        on_host = planned.with_series(operation=operation, route=route, hardware="auto")
        lines.append(launch_line.line(on_host, [size_bytes], "code") + "\n")
    return "".join(lines)
