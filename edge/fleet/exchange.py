"""The work of one connection: take what the broker has, and give it what it lacks."""

import itertools
import random
import time
from collections import deque
from collections.abc import Mapping

from edge.errors import EdgeError
from edge.fleet.link import Link
from edge.fleet.mirror import Mirror
from edge.fleet.plan import Plan
from edge.fleet.records import Claim, Topics, Version, encode
from edge.memory import Memory, Setup
from edge.memory.document import Document
from edge.memory.history import now
from edge.memory.ledger import Entry
from edge.memory.notices import damage

STANDBY_SECONDS = 1.0, 4.0
"""A repair that any device could make waits a random time, so that few make it."""
RETRY_SECONDS = 10
FETCH_SECONDS = 15
"""If no look has come for this long, those awaited are not on the broker."""
LOOKS_AT_ONCE = 200
IN_FLIGHT = 20
SENDING_SECONDS = 0.3
"""A long backlog is sent in turns of this length, so that taking goes on meanwhile."""


class Exchange:
    def __init__(
        self, name: str, memory: Memory, setup: Setup, link: Link, mirror: Mirror, topics: Topics
    ) -> None:
        self._name, self._memory, self._setup = name, memory, setup
        self._link, self._mirror, self._topics = link, mirror, topics
        self._due: dict[str, float] = {}
        self._awaited: dict[str, float] = {}
        self._revision: str | None = None
        """The memory as this exchange last saw it or left it."""
        self._known: Mapping[str, Entry] = {}
        self._own: set[str] = set()
        self._sound: set[str] = set()
        self.level = False
        self.damage: list[str] = []
        """What is damaged here, and has not been repaired."""

    def read_broker(self) -> None:
        self._mirror.reset()
        # The last answer comes behind the last shard's messages.
        for shard in [*self._topics.shards, f"{self._topics.looks}none"]:
            self._link.subscribe([shard])

    @property
    def has_work(self) -> bool:
        timed = min([*self._due.values(), *self._awaited.values()], default=float("inf"))
        changed = self._mirror.changed.is_set() or self._memory.revision != self._revision
        return changed or timed < time.monotonic()

    def step(self) -> None:
        self._mirror.changed.clear()
        with self._memory.reading() as file:
            revision, document = file.revision(), file.document()
            self._memory.check(document.setup, self._setup)
            ours, stored = document.ledger.entries, document.ledger.looks()
            # A damaged lesson counts as one that this device lacks, which repairs it.
            if damaged := file.lacks(stored - self._sound):
                ours = {key: entry.without(damaged) for key, entry in ours.items()}
            self._sound = stored - damaged
            plan = Plan.between(ours, self._mirror.versions())
            needed = {look for entry in plan.wanted.values() for look in entry.looks()}
            held = set(filter(file.holds, needed & document.looks()))
            ready, missing = self._gather(plan.wanted, held)
            kept = {look for entry in ready.values() for look in entry.looks()} & held
            looks = self._mirror.looks() | {key: file.look(key) for key in kept}
        self._claim(document, joining=bool(stored))
        self._schedule(plan, self._urgent(document, plan, revision))
        self._revision, self.level = revision, not plan
        self.damage = damage(document.ledger, damaged)
        self._give(plan)  # First, since a memory that is full can still give.
        if ready:
            before, after = self._memory.absorb(self._setup, ready, looks, damaged)
            self._revision = after if before == revision else ""
            if after != before:
                self._mirror.changed.set()
        self._fetch(plan, missing)

    def _claim(self, document: Document, *, joining: bool) -> None:
        """Stop if the fleet had another backbone before this device came. Else see that it says."""
        claims, backbone = self._mirror.claims(), self._setup.backbone
        first = min(claims, default=None)
        # A newcomer comes after the first, whatever its clock says.
        today = first.since + (first.backbone != backbone) if first else now()
        own = Claim(since := document.fleets.get(self._name, today), backbone)
        if first and first < own and first.backbone != backbone:
            raise EdgeError(
                f"The fleet uses backbone {first.backbone!a:.200}, and {self._memory.path} was "
                f"taught with {backbone}. Use a memory with the fleet's backbone, or another fleet."
            )
        if joining and self._name not in document.fleets:
            with self._memory.editing("") as edit:
                edit.document.fleets[self._name], edit.changed = since, True
        unsent = self._mirror.take_replies()
        if joining and (not first or own < first):
            unsent.append(encode(own, backbone))
        for record in unsent:
            self._link.delivered(self._link.publish(self._topics.of(record), record))

    def _gather(
        self, wanted: dict[str, Entry], held: set[str]
    ) -> tuple[dict[str, Entry], set[str]]:
        """Return the classes to store now, and the looks to have in hand for the next ones."""
        arrived, ready = self._mirror.looks().keys(), {}
        missing: set[str] = set()
        # Those already asked for come first, and stay asked for.
        for key in sorted(wanted, key=lambda key: key not in self._awaited):
            if arrived >= (lacking := set(wanted[key].looks()) - held):
                ready[key] = wanted[key]
            elif len(missing) < LOOKS_AT_ONCE:
                missing |= lacking
        return ready, missing

    def _fetch(self, plan: Plan, missing: set[str]) -> None:
        added, dropped = self._mirror.expect(missing)
        self._link.unsubscribe(dropped)
        for some in itertools.batched(added, 2 * LOOKS_AT_ONCE, strict=False):
            self._link.subscribe(some)
        moment, awaited = time.monotonic(), {}
        for key, entry in plan.wanted.items():
            if missing.isdisjoint(entry.looks()):
                continue
            since = self._awaited.get(key, moment + FETCH_SECONDS)
            awaited[key] = max(since, self._mirror.last_look + FETCH_SECONDS)
            if awaited[key] < moment:  # Whoever holds it sees it go, and sends it whole.
                lost = missing - self._mirror.looks().keys()
                for topic, version in plan.offered[key].items():
                    if not lost.isdisjoint(version.looks()):
                        self._link.publish(topic, b"")
                del awaited[key]
        self._awaited = awaited

    def _urgent(self, document: Document, plan: Plan, revision: str) -> set[str]:
        """Return the chores that are this device's own, rather than anyone's.

        A class that it changed stays its own while another's change to it is being fetched.
        """
        unlevel = plan.chores.keys() | plan.wanted.keys()
        if self._revision is None:
            device = self._memory.device
            self._own = {
                k for k, e in plan.ours.items() if any(p.device == device for p in e.parts)
            }
            self._own.update(*(step.effects for step in document.history))
        elif revision != self._revision:
            self._own |= {key for key in unlevel if plan.ours.get(key) != self._known.get(key)}
        urgent, self._own = self._own & unlevel, self._own & plan.wanted.keys()
        self._known = plan.ours
        return urgent

    def _schedule(self, plan: Plan, urgent: set[str]) -> None:
        moment = time.monotonic()
        self._due = {
            key: moment
            if key in urgent
            else self._due.get(key, moment + random.uniform(*STANDBY_SECONDS))
            for key in plan.chores
        }

    def _give(self, plan: Plan) -> None:
        start, unanswered = time.monotonic(), deque[int]()
        for key in [key for key in self._due if self._due[key] <= start]:
            if time.monotonic() > start + SENDING_SECONDS:
                break
            self._due[key] = start + RETRY_SECONDS  # Its echo takes it off the list.
            unanswered.extend(itertools.starmap(self._link.publish, self._chore(key, plan).items()))
            while len(unanswered) > IN_FLIGHT:
                self._link.delivered(unanswered.popleft())
        if unanswered:
            self._link.delivered(unanswered[-1])

    def _chore(self, key: str, plan: Plan) -> dict[str, bytes]:
        """A record goes before its looks and is cleared after them, so no look is left alone."""
        entry, messages = plan.chores[key], {}
        record = encode(Version(key, entry), self._setup.backbone)
        if not self._mirror.holds(own := self._topics.of(record)):
            looks = set(entry.looks()) - plan.shared
            with self._memory.reading() as file:
                if lacking := file.lacks(looks):  # They have just been purged, or damaged.
                    self._sound -= lacking
                    return {}
                messages = {own: record} | {self._topics.looks + k: file.look(k) for k in looks}
        for topic, version in plan.offered[key].items():
            if topic != own:
                unused = set(version.looks()) - plan.in_use
                messages |= dict.fromkeys([*(self._topics.looks + k for k in unused), topic], b"")
        return messages
