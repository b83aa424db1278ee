"""A campaign's condition, and the study's other campaigns that are analysed beside it."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from cipherclock.common.console import say, warn
from cipherclock.common.errors import InputError
from cipherclock.measure import history, members
from cipherclock.measure.campaign import CampaignParams
from cipherclock.raw import facts
from cipherclock.raw.results import without_retried
from cipherclock.raw.store import Store


class Part(NamedTuple):
    """One device's results in one campaign."""

    campaign: str
    file_name: str
    content: bytes


def prepare(wanted: CampaignParams, store: Store) -> None:
    """Before measuring: note the campaign's condition, and check the names of the others."""
    known = store.campaigns()
    for name in wanted.others():
        if name not in known:
            near = difflib.get_close_matches(name, [n for n in known if n != wanted.name], 1)
            choices = f"Take it out, or choose from: {', '.join(known) or 'none'}."
            remedy = f'Did you mean "{near[0]}"?' if near else choices
            cause = f'this study has measured no campaign "{name}"'
            raise InputError("params.yaml: campaign.with", cause, remedy)
    before = store.condition(wanted.name)
    if before == wanted.condition:
        return
    if wanted.name in known:
        was = f'the condition "{before}"' if before else "no condition"
        # Its results would be reused, and would pass for those of the new condition.
        if wanted.targets:
            raise InputError(
                "params.yaml: campaign.condition",
                f'campaign "{wanted.name}" already has results, with {was}',
                "To measure under another condition, change campaign.name too. To correct what "
                "these results are called, run once with campaign.targets: [].",
            )
        say(f'The results of campaign "{wanted.name}" had {was}, and now have that of params.yaml.')
    store.keep_condition(wanted.name, wanted.condition)


def parts(wanted: CampaignParams, store: Store) -> Iterator[Part]:
    """Of the other campaigns, each under the plan that it was measured by, and not today's."""
    for number, name in enumerate(wanted.others(), 1):
        locked = members.of(store, name)
        runs = (run for log in store.logs(name) if (run := log.first_run()))
        devices = facts.told_apart(facts.describe(run.device) for run in runs)
        for device_id, device in devices.items():
            if device_id not in locked or device.name in wanted.retired:
                continue
            log = store.log(name, device_id)
            stored, results = log.read()
            had = {result.key for result in results}
            plans = [each for each in history.plans(log, stored, results) if each.keys <= had]
            if not plans:
                warn(f'{device.name} did not finish campaign "{name}", so is left out of that one.')
                continue
            keys = next((each for each in plans if each.id == locked[device_id]), plans[-1]).keys
            current = [result for result in without_retried(results) if result.key in keys]
            content = history.content_behind(current, stored, history.failed_checks(results, keys))
            yield Part(name, f"with-{number}-{device.name}.jsonl", content)
