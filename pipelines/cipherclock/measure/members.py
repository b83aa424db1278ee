"""campaign.lock: the devices of each campaign, and the plan that each was last given.

The store has all that was ever measured. This file is in git, and says what belongs to a commit.
"""

from collections.abc import Collection
from pathlib import Path

import msgspec

from cipherclock.common import files, text
from cipherclock.common.console import say
from cipherclock.common.errors import InputError
from cipherclock.raw.store import Store

FILE = Path("campaign.lock")
Members = dict[str, str]
"""The id of a plan, by that of its device. It is empty where no plan was kept."""


def in_store(store: Store, campaign: str) -> Members:
    plans = {log.path.stem: log.plans for log in store.logs(campaign)}
    return {device_id: own[-1].id if own else "" for device_id, own in plans.items()}


def of(store: Store, campaign: str) -> Members:
    """Those of a campaign that is not being measured."""
    return _read().get(campaign) or in_store(store, campaign)


def update(store: Store, campaign: str, before: Members, attached: Collection[str]) -> Members:
    """Enter the devices that answered, and those with news in the store since `before`.

    A campaign that the file lacks gets all its devices in the store.
    """
    if not FILE.exists():
        say(f"Commit {FILE} with dvc.lock: it says which devices belong to a commit.")
    locked, now = _read(), in_store(store, campaign)
    news = {key: plan for key, plan in now.items() if key in attached or before.get(key) != plan}
    locked[campaign] = locked.get(campaign, now) | news
    content = msgspec.json.encode(locked, order="sorted")
    files.write_atomically(FILE, msgspec.json.format(content) + b"\n")
    return locked[campaign]


def _read() -> dict[str, Members]:
    if not FILE.exists():
        return {}
    try:
        return msgspec.json.decode(text.read(FILE), type=dict[str, Members])
    except msgspec.DecodeError as error:
        remedy = "Restore it from git, or delete it: every device in the store then takes part."
        raise InputError(FILE, f"damaged ({error})", remedy) from None
