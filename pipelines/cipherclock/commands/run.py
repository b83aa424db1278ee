"""Measures afresh and presents the results, outside DVC."""

from collections.abc import Sequence
from pathlib import Path

from cipherclock import targets
from cipherclock.build.payload import Payload
from cipherclock.common import outputs
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.measure import measure, unfinished
from cipherclock.measure.campaign import Campaign
from cipherclock.plan.suite import Suite
from cipherclock.raw.schema import Status


def run(
    suite: Suite, programs: Payload, target_names: Sequence[str], out: Path | None, as_json: bool
) -> None:
    if out:
        outputs.folder(out, "analysis").require_free("tables/*.csv", "figures/*.svg")
    found, problems = targets.find(target_names)
    with unfinished.begin_or_resume(repr((suite, target_names)), out) as begun:
        name, store = begun.name, begun.store
        out = out or Path("runs", name)
        afresh = "To measure afresh, give another --out."
        campaign = Campaign(name, suite, begun.seed, programs, store, afresh=afresh)
        try:
            outcome = measure.measure(campaign, found)
        except KeyboardInterrupt:
            begun.abandon()
            say(f"Interrupted. `cipherclock analyze` reads what was finished, in {out / 'raw'}.")
            raise
        # A device that is still away has not handed in its part.
        if not outcome.errors and not (
            problems and len(outcome.attached) < len(store.device_ids(name))
        ):
            begun.forget()
    outcome.errors += problems
    raw = [log.path for log in store.logs(name)]
    if not raw:
        outcome.raise_errors()

    # Imported late, so that measuring starts at once.
    from cipherclock.commands import analyze
    from cipherclock.tidy import tidy

    loaded = tidy.load(raw)
    cases = loaded.cases
    analyze.warn_of_unsupported(cases)
    begun.set_earlier_aside()
    analyze.present(loaded, outputs.folder(out, "analysis"), as_json)
    outcome.raise_errors()
    if (cases["status"] == Status.UNSUPPORTED).all():
        raise InputError(
            "the selection", "no case is supported", "`cipherclock plan` shows what is."
        )
    if (cases["status"] == Status.FAILED).any():
        raise CipherclockError(
            out, "some cases failed and have no timing", "tables/cases.csv has the reasons."
        )
