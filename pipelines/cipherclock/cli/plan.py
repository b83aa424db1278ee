import json
from typing import Annotated

import msgspec
import typer

from cipherclock.build.payload import Payload
from cipherclock.cli import selection
from cipherclock.common import abi, sizes
from cipherclock.common.console import duration, say, show_table, warn
from cipherclock.plan import rounds as planned_rounds
from cipherclock.plan.plan import for_device
from cipherclock.plan.planned import Planned
from cipherclock.raw.schema import Scope


def plan(
    suite: selection.SuiteName = None,
    library: selection.Libraries = None,
    algorithm: selection.Algorithms = None,
    operation: selection.Operations = None,
    size: selection.Sizes = None,
    rounds: selection.Rounds = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the supported cases as JSON.")
    ] = False,
) -> None:
    """List the cases, what this machine's payloads do not support, and the time they take."""
    from cipherclock.device import support

    chosen = selection.choose(suite, library, algorithm, operation, size, rounds)
    whole = for_device(chosen, None)
    planned = support.on_host(whole, Payload()) if abi.runs_payloads() else whole
    if not abi.runs_payloads():
        warn("payloads do not run on this computer, so what each library lacks was not tried")
    supported = [each for each in planned if not each.unsupported]
    unsupported = [each for each in planned if each.unsupported]
    cases = [(each, size_bytes) for each in supported for size_bytes in each.sizes_bytes]
    if as_json:
        rows = [{**msgspec.structs.asdict(each.series), "size_bytes": size} for each, size in cases]
        print(json.dumps(rows, indent=1))
    else:
        headings = ["library", "algorithm", "operation", "sizes", "options"]
        if supported:
            show_table("Supported", headings, map(_row, supported))
        if unsupported:
            show_table(
                "Unsupported",
                [*headings, "reason"],
                ([*_row(each), each.unsupported] for each in unsupported),
            )
    launched = planned_rounds.of(whole, chosen.rounds)
    launched = {each: launched[each] for each in supported}
    counts = " or ".join(map(str, sorted({len(each) for each in launched.values()}))) or "none"
    estimate_s = planned_rounds.estimate_s(launched)
    say(
        f"Cases: {len(cases)} supported, {sum(len(each.sizes_bytes) for each in unsupported)} "
        f"unsupported. Rounds: {counts}. Estimate: {duration(estimate_s)} per "
        "device."
    )


def _row(planned: Planned) -> list[str]:
    series = planned.series
    usual = {"scope": Scope.MESSAGE, "hardware": "auto", "core": "fastest", "variant": ""}
    options = [
        f"{name} {getattr(series, name)}" for name in usual if getattr(series, name) != usual[name]
    ]
    shown = ", ".join(sizes.show(each) if each else "no message" for each in planned.sizes_bytes)
    return [
        series.library,
        series.algorithm,
        series.operation,
        shown,
        ", ".join([series.route, *options]),
    ]
