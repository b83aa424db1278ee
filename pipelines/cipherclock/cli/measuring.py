"""The commands that try devices, and plan and make measurements."""

import json
import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from cipherclock import targets
from cipherclock.build.payload import Payload
from cipherclock.cli import options
from cipherclock.commands import skeleton as skeletons
from cipherclock.common import outputs, sizes
from cipherclock.common.abi import ABIS, require_abi, runs_payloads
from cipherclock.common.console import duration, say, show_table, warn
from cipherclock.common.errors import InputError
from cipherclock.plan import own_libraries
from cipherclock.plan import rounds as planned_rounds
from cipherclock.plan import suite as suites
from cipherclock.plan.plan import for_device
from cipherclock.plan.planned import Planned
from cipherclock.raw.schema import Scope


def devices(
    target: Annotated[
        list[str] | None, typer.Option(metavar="T", help="Repeatable. Default: host and adb.")
    ] = None,
    compiler: options.CompilerName = "zig",
    prebuilt: options.Prebuilt = None,
    installs_app: Annotated[
        bool,
        typer.Option("--install-app", help="Also try the route apk and Keystore, then uninstall."),
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Write the findings, without personal data."),
    ] = None,
) -> None:
    """Show what is attached, try each route on it, and say how to fix what does not work."""
    from cipherclock.commands.devices import Checkup, examine, show, write_bug_report

    if report and report.is_dir():
        raise InputError(report, "this is a folder", "Name a file, like devices.json.")
    found, problems = targets.find(
        options.parsed("--target", targets.check, target or ["host", "adb"])
    )
    programs = options.payload(compiler, prebuilt)
    with outputs.file(report) if report else nullcontext() as new:
        checkups = []
        for each in found:
            say(f"Trying {each.label}")
            checkups.append(examine(each, programs, installs_app))
        checkups += [
            Checkup(each.place, findings={"connection": f"{each.cause}. {each.remedy}"})
            for each in problems
        ]
        show(checkups)
        if new:
            write_bug_report(checkups, new)
    if report:
        say(f"Wrote {report}, without serials, addresses or paths. Attach it to a bug report.")


def skeleton(
    name: Annotated[str, typer.Argument(help="What to call your library.")],
    java: Annotated[bool, typer.Option("--java", help="In Java, instead of C.")] = False,
    rust: Annotated[bool, typer.Option("--rust", help="As a Rust crate.")] = False,
) -> None:
    """Write a working adapter in libs/NAME, and the suite NAME.yaml that measures it."""
    [name] = options.parsed("NAME", own_libraries.new_name, [name.lower()])
    if java and rust:
        raise InputError("--rust", "it does not go with --java", "Leave one of them out.")
    adapter, suite = skeletons.write(name, "java" if java else "rust" if rust else "c", Path())
    say(f"Wrote {adapter} and {suite}. Try `cipherclock run --suite {suite}`, then edit both.")


def plan(
    suite: options.SuiteName = None,
    library: options.Libraries = None,
    algorithm: options.Algorithms = None,
    operation: options.Operations = None,
    size: options.Sizes = None,
    rounds: options.Rounds = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the supported cases as JSON.")
    ] = False,
) -> None:
    """List the cases, what this machine's payloads do not support, and the time they take."""
    from cipherclock.device import support
    from cipherclock.plan import cooling

    chosen = options.choose(suite, library, algorithm, operation, size, rounds)
    whole = for_device(chosen, None)
    planned = support.on_host(whole, Payload()) if runs_payloads() else whole
    if not runs_payloads():
        warn("payloads do not run on this computer, so what each library lacks was not tried")
    supported = [each for each in planned if not each.unsupported]
    unsupported = [each for each in planned if each.unsupported]
    cases = [(each, size_bytes) for each in supported for size_bytes in each.sizes_bytes]
    if as_json:
        from cipherstats.core.keys import ORDINARY

        rows = [
            msgspec.structs.asdict(each.series)
            | {"variant": each.series.variant or ORDINARY, "size_bytes": size_bytes}
            for each, size_bytes in cases
        ]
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
    launches = [(each, at, each.sizes_bytes) for each, own in launched.items() for at in own]
    on_a_phone_s = estimate_s + cooling.on_a_phone_s(launches, chosen)
    say(
        f"Cases: {len(cases)} supported, {sum(len(each.sizes_bytes) for each in unsupported)} "
        f"unsupported. Rounds: {counts}. Estimate: {duration(estimate_s)} on a computer, "
        f"and {duration(on_a_phone_s)} on a phone that waits to cool."
    )


def _row(planned: Planned) -> list[str]:
    series = planned.series
    usual = {"scope": Scope.MESSAGE, "hardware": "auto", "core": "fastest", "variant": ""}
    unusual = [
        f"{name} {getattr(series, name)}" for name in usual if getattr(series, name) != usual[name]
    ]
    shown = ", ".join(sizes.show(each) if each else "no message" for each in planned.sizes_bytes)
    options = ", ".join([series.route, *unusual])
    return [series.library, series.algorithm, series.operation, shown, options]


def run(
    suite: options.SuiteName = None,
    library: options.Libraries = None,
    algorithm: options.Algorithms = None,
    operation: options.Operations = None,
    size: options.Sizes = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="T", help="Repeatable. Default: host.")
    ] = None,
    rounds: options.Rounds = None,
    out: options.RunFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
    compiler: options.CompilerName = "zig",
    prebuilt: options.Prebuilt = None,
) -> None:
    """Measure now, always afresh, outside DVC. Writes DIR/raw, DIR/tables and DIR/figures."""
    chosen = options.choose(suite, library, algorithm, operation, size, rounds)
    names = options.parsed("--target", targets.check, target or ["host"])
    from cipherclock.commands import run as afresh

    afresh.run(chosen, options.payload(compiler, prebuilt), names, out, as_json)


def gate(
    baseline: Annotated[str, typer.Option(metavar="LIBRARY", help="What you have now.")],
    candidate: Annotated[str, typer.Option(metavar="LIBRARY", help="What would replace it.")],
    within: Annotated[
        str, typer.Option(metavar="PERCENT", help="How much slower it may be, like 3%.")
    ],
    suite: options.SuiteName = None,
    algorithm: options.Algorithms = None,
    operation: options.Operations = None,
    size: options.Sizes = None,
    target: Annotated[str, typer.Option(metavar="T", help="One device.")] = "host",
    budget_s: Annotated[
        float | None,
        typer.Option(min=0, max=1e7, help="Add no rounds beyond it. Default: the suite's, or 600."),
    ] = None,
    out: options.RunFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not Markdown.")] = False,
    compiler: options.CompilerName = "zig",
    prebuilt: options.Prebuilt = None,
) -> None:
    """Interleave two libraries, and fail unless the candidate is shown to be fast enough."""
    whole = options.named(suite, algorithm, is_narrowed=True)
    [baseline] = options.libraries_of(whole, "--baseline", [baseline])
    [candidate] = options.libraries_of(whole, "--candidate", [candidate])
    if baseline == candidate:
        remedy = "Name two libraries; `own_libraries` in a suite can name a copy of one."
        raise InputError("--candidate", f"{candidate} is the baseline too", remedy)
    [share] = options.parsed("--within", lambda text: suites.share(text, "limit"), [within])
    [target] = options.parsed("--target", targets.check, [target])
    chosen = options.narrowed(whole.between(baseline, candidate), [], algorithm, operation, size)
    from cipherclock.commands.gate import decide, refuse_what_it_would_ignore
    from cipherstats.comparisons.gate import Terms

    terms = Terms(baseline, candidate, share)
    refuse_what_it_would_ignore(chosen, terms)
    options.require_a_possible_case(chosen)
    if budget_s is not None:
        chosen = chosen.model_copy(update={"budget_s": budget_s})
    decide(chosen, terms, options.payload(compiler, prebuilt), target, out, as_json)


def bundle(
    abi: Annotated[str, typer.Option("--abi", metavar="ABI", help=", ".join(ABIS))],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="One script if it ends in .sh, or else a .tar.gz.")
    ],
    suite: options.SuiteName = None,
    library: options.Libraries = None,
    algorithm: options.Algorithms = None,
    operation: options.Operations = None,
    size: options.Sizes = None,
    rounds: options.Rounds = None,
    compiler: options.CompilerName = "zig",
    prebuilt: options.Prebuilt = None,
    jvm: Annotated[
        bool,
        typer.Option("--jvm", help="Add the jars for Java on Linux, which x86_64 always has."),
    ] = False,
) -> None:
    """Pack a payload that measures with no computer attached."""
    chosen = options.choose(suite, library, algorithm, operation, size, rounds)
    [abi] = options.parsed("--abi", require_abi, [abi])
    if compiler == "termux":
        cause = "termux compiles through a connection"
        remedy = "Use it with `run --target termux`."
        raise InputError("--compiler", cause, remedy)
    if out.is_dir():
        raise InputError(out, "this is a folder", "Name a file, like bundle.sh.")
    from cipherclock.commands.bundle import is_script, write

    with outputs.file(out) as new:
        write(chosen, abi, options.payload(compiler, prebuilt), new, jvm)
    script = shlex.quote(out.name) if is_script(out) else "run.sh"
    first = "" if is_script(out) else "unpack it in an empty folder and "
    say(f"Wrote {out}. On the device, {first}run `sh {script}`.")
