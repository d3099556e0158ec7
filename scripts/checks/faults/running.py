"""The rounds of a run. Each brings its share of the notices, and each kind of fault while they are worked on."""

import random
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from servers import wait_for
from sqlalchemy import func, select, update

from faults.actors import Merchants, Processor, Reviewer, cases_of
from faults.notices import notice
from faults.promises import Promises
from faults.system import System
from noticedesk.services.outgoing import delivery, outbox
from noticedesk.store.tables import Case, OutboxEvent, Reply

_PATIENCE = 300  # seconds without progress, after which the run is given up
_REPORT_EVERY = 30  # seconds


@dataclass
class Outcome:
    faults: dict
    states: Counter
    traffic: dict
    broken_promises: list[str]


def run(folder, notices, rounds, seed=1, *, database="postgresql", letters=1000, pgbouncer=False, say=lambda _: None):
    """MAIL_PASSWORD must be in the environment."""
    with ExitStack() as stack:
        system = System(stack, folder, random.Random(seed), database, pgbouncer)
        trial = _Run(system, stack.enter_context(Processor(system)), max(1, notices // letters), say)
        for number in range(rounds):
            say(f"Round {number + 1} of {rounds}")
            trial.round(list(map(notice, range(notices * number // rounds, notices * (number + 1) // rounds))))
        return trial.outcome()


class _Run:
    def __init__(self, system, processor, every, say):
        self._system, self._processor, self._say = system, processor, say
        self._reviewer, self._merchants = Reviewer(system.desks, every), Merchants(system)
        self._notices, self._payments, self._reported_at = [], 0, time.monotonic()

    def round(self, notices):
        """Two outages come while its notices are being drafted, and one while their letters are being sent."""
        system, before = self._system, self._payments
        mail, events = [each.body for each in notices if not each.is_event], [each for each in notices if each.is_event]
        share = sum(len(each.amounts) for each in notices)
        self._notices += notices
        self._payments += share
        system.upset_the_servers(len(mail))
        system.deliver(mail)
        first, second, last = system.outages()
        self._processor.post(events[3:])
        for outage, part, event in ((first, 0.3, events[0]), (second, 0.6, events[1])):
            self._until(partial(self._has_drafted, before + part * share))
            self._suffer(outage, event)
        self._until(partial(self._has_drafted, self._payments - 1))
        letters = len(system.sink.envelopes)
        self._until(lambda states: len(system.sink.envelopes) > letters or not states["approved"], every=0.1)
        self._suffer(last, events[2])
        self._until(lambda states: self._has_drafted(self._payments, states) and not states["approved"])

    def _suffer(self, outage, event):
        """The processor posts an event in the middle of it."""
        with outage() as is_api_down:
            retries = self._processor.retries
            self._processor.post([event])
            if is_api_down:
                wait_for(lambda: self._processor.retries > retries, _PATIENCE)

    def _has_drafted(self, payments, states):
        return states.total() - states["received"] - states["closed"] >= payments

    def _is_done(self, states):
        replies = len(self._merchants.replied) + len(self._merchants.helpdesk_replied)
        is_work_left = (
            states["received"]
            or states["approved"]
            or self._processor.is_busy
            or self._count(Case, Case.fetch_at.is_not(None))
            or self._count(Reply) < replies
            or self._count(OutboxEvent)
        )
        return self._has_drafted(self._payments, states) and not is_work_left

    def _count(self, table, *conditions):
        counts = []
        for desk in self._system.desks.values():
            with desk.store.reading() as tx:
                counts.append(tx.first(select(func.count()).select_from(table).where(*conditions)))
        return sum(counts)

    def _until(self, is_reached, every=0.4):
        """Meanwhile the reviewer approves, and the merchants answer."""
        last, since = None, time.monotonic()
        while True:
            self._system.check_running()
            self._system.skip_waits()
            self._merchants.answer()
            states = self._system.states()
            if not self._reviewer.work() and is_reached(states):
                return
            if (progress := self._progress(states)) != last:
                last, since = progress, time.monotonic()
            assert time.monotonic() - since < _PATIENCE, f"stuck at {progress}"
            if time.monotonic() - self._reported_at > _REPORT_EVERY:
                self._reported_at = time.monotonic()
                self._say(progress)
            time.sleep(every)

    def _progress(self, states):
        cases = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items()))
        return f"{states.total():,} cases ({cases}), {len(self._system.receiver.taken):,} events out"

    def outcome(self):
        system = self._system
        system.sink.released.set()
        self._until(self._is_done)
        self._say("Stopping, and checking")
        broken = [f"the process of {log} did not stop cleanly" for log in system.stop()]
        system.receiver.answers.clear()
        for desk in system.desks.values():  # What the workers would do within twenty minutes.
            delivery.recover(desk, older_than=timedelta(0))
            with desk.store.bookkeeping() as tx:
                tx.session.execute(update(OutboxEvent).values(due_at=tx.now))
            outbox.send_events(desk)
        broken += Promises(system, self._notices, self._processor, self._reviewer, self._merchants).broken()
        faults = system.faults() | {"posts retried": self._processor.retries}
        return Outcome(faults, system.states(), self._traffic(), broken)

    def _traffic(self):
        system, posts = self._system, self._processor.notice_ids
        cases_in_letters = [cases_of(envelope.rcpt_tos[0])[1] for envelope in system.sink.envelopes]
        return {
            "notices": len(self._notices),
            "of them posted": len(posts),
            "posts repeated": sum(len(answers) - 1 for answers in posts.values()),
            "letters": len(cases_in_letters),
            "of them for several cases": sum(len(cases) > 1 for cases in cases_in_letters),
            "merchants' replies": len(self._merchants.replied),
            "helpdesk's replies": len(self._merchants.helpdesk_replied),
            "events out": len(system.receiver.taken),
            "alerts": len(system.slack.posts),
        }
