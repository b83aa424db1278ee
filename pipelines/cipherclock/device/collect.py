"""Follows a job on a device, and stores its results as they arrive."""

import threading
import time
from collections.abc import Callable

from cipherclock.common.console import say, warn
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.device import notices
from cipherclock.device.station import LOW_SPACE_BYTES, Poll, Station
from cipherclock.raw import lines, schema
from cipherclock.raw.results import Joiner, Key
from cipherclock.raw.schema import Exit, Launch, Run, Wait, Waited
from cipherclock.raw.store import Log, Store
from cipherclock.targets.base import Unreachable

# Each poll starts a process on the device, beside the measurement.
_FIRST_PAUSE_S, _LONGEST_PAUSE_S, _LAST_PAUSE_S = 0.05, 1.0, 0.2
_UNTROUBLED = ("finished", "skipped")


class Collector:
    def __init__(self, station: Station, store: Store, job: str, patience_s: float) -> None:
        self._station = station
        self._store = store
        self._job = job
        self._patience_s = patience_s
        self._log: Log | None = None
        self._joiner = Joiner(self._skip)
        self._offset_bytes = 0
        self._said: set[str] = set()
        self._troubled = False
        self.has_unstarted = False
        self.lacks_fixed_performance = False
        self.trouble = ""
        """What the device has to say about launches that failed or never ran."""

    def follow(self, interrupt: threading.Event, on_results: Callable[[list[Key]], float]) -> None:
        """Returns when the job has ended, all of it is stored, and it is gone from the device.

        `on_results` says how many seconds are left, so that no pause runs far past the end.
        """
        pause_s = _FIRST_PAUSE_S
        while True:
            if interrupt.is_set():
                self._station.stop(self._job)
            poll = self._poll(interrupt)
            left_s = on_results(self._take(poll.journal))
            if poll.state == "idle" and not poll.journal:
                break
            if poll.state == "queued":
                self._once(say, "waiting for another job on this device to end")
            if poll.state != "idle":
                interrupt.wait(min(pause_s, max(left_s, _LAST_PAUSE_S)))
                pause_s = min(1.5 * pause_s, _LONGEST_PAUSE_S)
        self.trouble = (
            "no space is left on it"
            if poll.free_bytes < LOW_SPACE_BYTES
            else self._station.log(self._job)
        )
        if self._troubled and self.trouble:
            warn(f"{self._station.label}: a payload failed. The last it said:\n{self.trouble}")
        self._station.remove(self._job)

    def _poll(self, interrupt: threading.Event) -> Poll:
        give_up_s = time.monotonic() + self._patience_s
        while True:
            try:
                return self._station.poll(self._job, self._offset_bytes)
            except Unreachable as lost:
                if interrupt.is_set() or time.monotonic() > give_up_s:
                    remedy = "It goes on measuring by itself. Attach it and run again to collect."
                    raise CipherclockError(self._station.label, lost.cause, remedy) from None
                self._once(warn, f"{lost.cause}; trying again for {self._patience_s:.0f} s")
                # After a reboot the journal can be shorter than what we have read of it.
                self._offset_bytes = 0
                interrupt.wait(_LONGEST_PAUSE_S)

    def _take(self, journal: bytes) -> list[Key]:
        arrived = list(lines.decode(journal.split(b"\n"), self._station.label, self._skip))
        for record in (line.record for line in arrived):
            # The journal says whose it is: a job left from an earlier campaign is stored there.
            if isinstance(record, Run) and not self._log:
                self._log = self._store.log(record.campaign, record.device.id)
            if isinstance(record, Launch) and not record.pinned:
                self._once(
                    warn,
                    f"the system refused the pin to {record.series.core}, so those cases are "
                    "marked unpinned. In Termux, keep the app in front. Otherwise switch off the "
                    "battery saver, which can keep cores offline, and check `cores` in the suite.",
                )
            if isinstance(record, Wait) and (notice := notices.of(record, self._station.device)):
                self._once(notice.tell, notice.text)
            if isinstance(record, Waited) and record.purpose == schema.FIXED_PERFORMANCE:
                self.lacks_fixed_performance = record.outcome != "done"
            self._troubled |= isinstance(record, Exit) and record.outcome not in _UNTROUBLED
            self.has_unstarted |= isinstance(record, Exit) and record.outcome == "unstarted"
        if self._log:
            try:
                self._log.append(arrived)
            except CipherclockError:
                self._station.stop(self._job)
                raise
        self._offset_bytes += len(journal)
        return [result.key for result in self._joiner.add(arrived)]

    def _skip(self, damage: InputError) -> None:
        self._once(warn, f"a result was unreadable and will be measured again: {damage.cause}")

    def _once(self, tell: Callable[[str], None], message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            tell(f"{self._station.label}: {message}")
