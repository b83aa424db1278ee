from pathlib import Path
from typing import Annotated

import typer

from cipherclock import targets
from cipherclock.cli import payloads, selection
from cipherclock.common.errors import InputError
from cipherclock.plan import suite as suites


def gate(
    baseline: Annotated[str, typer.Option(metavar="LIBRARY", help="What you have now.")],
    candidate: Annotated[str, typer.Option(metavar="LIBRARY", help="What would replace it.")],
    within: Annotated[
        str, typer.Option(metavar="PERCENT", help="How much slower it may be, like 3%.")
    ],
    suite: selection.SuiteName = None,
    algorithm: selection.Algorithms = None,
    operation: selection.Operations = None,
    size: selection.Sizes = None,
    target: Annotated[str, typer.Option(metavar="T", help="One device.")] = "host",
    budget_s: Annotated[
        float | None,
        typer.Option(min=0, max=1e7, help="Add no rounds beyond it. Default: the suite's, or 600."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder in runs/.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not Markdown.")] = False,
    compiler: payloads.CompilerName = "zig",
    prebuilt: payloads.Prebuilt = None,
) -> None:
    """Measure two libraries in turns, and fail unless the candidate is shown to be fast enough."""
    whole = selection.named(suite, algorithm, is_narrowed=True)
    [baseline] = selection.libraries_of(whole, "--baseline", [baseline])
    [candidate] = selection.libraries_of(whole, "--candidate", [candidate])
    if baseline == candidate:
        remedy = "Name two libraries; `own_libraries` in a suite can name a copy of one."
        raise InputError("--candidate", f"{candidate} is the baseline too", remedy)
    [share] = selection.parsed("--within", lambda text: suites.share(text, "limit"), [within])
    [target] = selection.parsed("--target", targets.check, [target])
    chosen = selection.narrowed(whole.between(baseline, candidate), [], algorithm, operation, size)
    from cipherclock.commands.gate import decide, verdict

    terms = verdict.Terms(baseline, candidate, share)
    if budget_s is not None:
        chosen = chosen.model_copy(update={"budget_s": budget_s})
    decide.run(chosen, terms, payloads.choose(compiler, prebuilt), target, out, as_json)
