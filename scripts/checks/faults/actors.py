"""Those who deal with the desks: the processor's webhook handler, a reviewer, and the merchants."""

import queue
import threading
from collections import Counter, defaultdict
from contextlib import suppress
from email.parser import BytesHeaderParser
from itertools import groupby

import httpx2
from builders import SERVER
from harness import person
from sqlalchemy import select

from faults.notices import SOURCE, addressed
from faults.system import HELPDESK
from noticedesk.core.cases.api_tokens import Scope
from noticedesk.core.cases.people import Role
from noticedesk.services.access import SeenCase, StaleError
from noticedesk.services.people import api_tokens
from noticedesk.services.queries import groups
from noticedesk.services.queries.case_views import views_of
from noticedesk.services.review import approving, grouping
from noticedesk.store.tables import Case


def staff_of(desk):
    return person("rita", Role.REVIEWER, Role.SUPERVISOR, desk=desk.name)


def merchant_of(desk, case_ids):
    """An address that says which cases a letter was approved for."""
    return f"{'-'.join([desk, *map(str, case_ids)])}@birchvale.example"


def cases_of(merchant):
    desk, *case_ids = merchant.partition("@")[0].split("-")
    return desk, [int(case_id) for case_id in case_ids]


class Processor:
    """Posts each event until it is acknowledged, in a thread of its own, and every fourth a second time."""

    def __init__(self, system):
        self._url, self._waiting, self._stopping = system.url, queue.Queue(), threading.Event()
        self.tokens = {
            name: api_tokens.add(desk, staff_of(desk), SOURCE, Scope.INTAKE)[1] for name, desk in system.desks.items()
        }
        self.notice_ids = defaultdict(list)  # By an event's amount, what each acknowledgement named.
        self.retries, self.odd_statuses, self._given = 0, Counter(), 0
        self._thread = threading.Thread(target=self._work, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._waiting.put(None)
        self._thread.join()

    @property
    def is_busy(self):
        return self._waiting.unfinished_tasks > 0

    def post(self, events):
        repeated = events[-self._given % 4 :: 4]
        self._given += len(events)
        for event in (*events, *repeated):
            self._waiting.put(event)

    def _work(self):
        with httpx2.Client(base_url=self._url, timeout=60) as client:
            while not self._stopping.is_set() and (event := self._waiting.get()):
                while not self._try(client, event) and not self._stopping.wait(0.5):
                    self.retries += 1
                self._waiting.task_done()

    def _try(self, client, event):
        headers = {"Authorization": f"Bearer {self.tokens[event.desk]}", "Content-Type": "application/json"}
        try:
            answer = client.post(f"/api/v1/desks/{event.desk}/notices", content=event.body, headers=headers)
        except httpx2.TransportError:
            return False
        if answer.status_code == 202:
            self.notice_ids[event.amounts[0]].append(answer.json()["notice"])
        elif answer.status_code != 503:
            self.odd_statuses[answer.status_code] += 1
        return answer.status_code < 500


class Reviewer:
    """Approves the letters of one block of ten notices in `every`, and a report's cases in one letter."""

    def __init__(self, desks, every):
        self._desks, self._every = desks.values(), every

    def chooses(self, notice_id):
        """`notice_id` is a number, or a column in a query."""
        return notice_id // 10 % self._every == 0

    def work(self):
        """Approves what is ready, and says whether there was anything."""
        return sum(map(self._work_at, self._desks)) > 0

    def _work_at(self, desk):
        is_drafted = Case.notice_id.not_in(select(Case.notice_id).where(Case.state == "received"))
        ready = select(Case).where(Case.state == "ready", self.chooses(Case.notice_id), is_drafted)
        with desk.store.reading() as tx:
            views = views_of(tx, tx.all(ready.order_by(Case.notice_id, Case.id)))
        for _, of_a_notice in groupby(views, lambda view: view.case.notice_id):
            with suppress(StaleError):  # If that left the case held, the checks at the end say so.
                self._approve(desk, list(of_a_notice))
        return len(views)

    def _approve(self, desk, views):
        seen, reviewer = [SeenCase(view.case.id, view.case.revision) for view in views], staff_of(desk)
        merchant = merchant_of(desk.name, [view.case.id for view in views])
        if len(views) == 1:
            approving.approve(desk, reviewer, seen[0], merchant)
        else:
            whole = grouping.whole_of(desk, reviewer, list(map(groups.section_of, views)), desk.pipeline().guard)
            grouping.approve_together(desk, reviewer, grouping.Choice(seen[0].case_id, seen, whole.digest), merchant)


class Merchants:
    """They answer every third letter and each grouped one, and some answers arrive twice. So does the helpdesk."""

    def __init__(self, system):
        self._system, self._letters_read = system, 0
        self.replied, self.helpdesk_replied = [], []  # The merchants' addresses, once for each letter.

    def answer(self):
        envelopes, mail = self._system.sink.envelopes[self._letters_read :], []
        for number, envelope in enumerate(envelopes, self._letters_read):
            merchant = envelope.rcpt_tos[0]
            desk, case_ids = cases_of(merchant)
            if number % 3 == 0 or len(case_ids) > 1:
                self.replied.append(merchant)
                mail += [_reply(desk, merchant, number, envelope)] * (1 if number % 4 else 2)
            if number % 7 == 1:
                self.helpdesk_replied.append(merchant)
                mail.append(_reply(desk, HELPDESK, number, envelope))
        self._letters_read += len(envelopes)
        self._system.deliver(mail)


def _reply(desk, sender, number, envelope):
    lines = [
        f"Authentication-Results: {SERVER}; dmarc=pass header.from={sender.partition('@')[2]}",
        f"From: {sender}",
        f"Message-ID: <{number}.{sender}>",
        f"In-Reply-To: {BytesHeaderParser().parsebytes(envelope.content)['Message-ID']}",
        "Subject: Re: Your payment",
        "",
        "Thank you. Was that the payment from Ottoline Quillfeather?",  # A planted name.
    ]
    return addressed(desk, "\n".join(lines).encode())
