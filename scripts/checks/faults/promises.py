"""What must hold when a run has ended. Each check yields what it finds broken."""

import json
import re
from collections import Counter, defaultdict
from urllib.parse import urlsplit

from sqlalchemy import select

from faults.actors import cases_of, staff_of
from faults.notices import PLANTED
from faults.system import HELPDESK
from noticedesk.services.outgoing import delivery, outbox
from noticedesk.services.queries import case_views
from noticedesk.store.tables import Reply
from noticedesk.store.verification import verify

_AMOUNT = re.compile(r"\$([0-9,]+\.[0-9]{2})")
_LAST_EVENT = {"sent": "case.sent", "unknown": "case.held", "closed": "case.closed"}
_MOST_NAMED = 10  # for each check


class Promises:
    def __init__(self, system, notices, processor, reviewer, merchants):
        self._system, self._notices = system, notices
        self._processor, self._reviewer, self._merchants = processor, reviewer, merchants
        self._views = {
            (name, view.case.id): view
            for name, desk in system.desks.items()
            for view in case_views.all_cases(desk, staff_of(desk))
        }
        self._letters = list(zip(system.sink.envelopes, system.sink.letters, strict=True))

    def broken(self):
        checks = (self._cases, self._posts, self._sending, self._doubts, self._copies, self._replies, self._events)
        for check in (*checks, self._leaks, self._audits, self._logs):
            found = list(check())
            yield from found[:_MOST_NAMED]
            if len(found) > _MOST_NAMED:
                yield f"and {len(found) - _MOST_NAMED} more like it"

    def _cases(self):
        stored = defaultdict(list)
        for (desk, _), view in self._views.items():
            # Both desks get a case for a message that is not served. It is closed if it was no notice of theirs.
            if view.case.state != "closed":
                stored[desk, view.case.notice_id].append(view.fields.get("amount", ""))
        due = Counter((notice.desk, *notice.amounts) for notice in self._notices)
        yield from _differences("notice", due, Counter((desk, *amounts) for (desk, _), amounts in stored.items()))

    def _posts(self):
        stored = {view.fields.get("amount"): view.case.notice_id for view in self._views.values()}
        for amount in (notice.amounts[0] for notice in self._notices if notice.is_event):
            if (named := set(self._processor.notice_ids[amount])) != {stored.get(amount)}:
                yield f"the event of ${amount} was acknowledged as {named}, and is notice {stored.get(amount)}"
        yield from (f"{count} posts got a {status}" for status, count in self._processor.odd_statuses.items())

    def _sending(self):
        """A case's amount is its own, so the amounts in the letters say which cases went, and how often."""
        sent = Counter()
        for envelope, letter in self._letters:
            desk, case_ids = cases_of(merchant := envelope.rcpt_tos[0])
            sent.update(amounts := {amount.replace(",", "") for amount in _AMOUNT.findall(letter.get_content())})
            if amounts != {self._views[desk, case_id].fields["amount"] for case_id in case_ids}:
                yield f"the letter to {merchant} tells of {sorted(amounts)}"
        for (desk, case_id), view in self._views.items():
            case, times = view.case, sent[view.fields.get("amount")]
            endings = {("ready", 0)}
            if case.state == "closed" or case.reason == "untrusted_sender":
                endings = {("closed", 0), ("refused", 0)}
            elif self._reviewer.chooses(case.notice_id):
                endings = {("sent", 1), ("unknown", 0), ("unknown", 1)}
            if (case.state, times) not in endings:
                yield f"{desk}: case {case_id} is {case.state} ({case.hold or case.reason}), and in {times} letters"

    def _doubts(self):
        unknown = (view.case for view in self._views.values() if view.case.state == "unknown")
        in_doubt = {(case.desk_id, case.notice_id) for case in unknown}
        faults = self._system.faults()
        deaths = sum(count for name, count in faults.items() if name.startswith(("kills", "PostgreSQL")))
        lost_links = faults["SMTP links cut"] + faults["SMTP replies lost"]
        if len(in_doubt) > deaths * delivery.AT_ONCE * len(self._system.desks) + lost_links:
            yield f"{len(in_doubt)} letters are in doubt, which is more than the faults can explain"

    def _copies(self):
        for envelope, _ in self._letters:
            desk, (case_id, *_) = cases_of(merchant := envelope.rcpt_tos[0])
            case = self._views[desk, case_id].case
            if envelope.rcpt_tos[1:] != [HELPDESK] and case.state == "sent" and HELPDESK not in case.explanation:
                yield f"the letter to {merchant} went without its copy, and its case does not say so"

    def _replies(self):
        """A reply to a grouped letter is stored with the first of its cases."""
        due, stored = Counter(), Counter()
        for is_automatic, merchants in ((False, self._merchants.replied), (True, self._merchants.helpdesk_replied)):
            due.update((desk, case_ids[0], is_automatic) for desk, case_ids in map(cases_of, merchants))
        for name, desk in self._system.desks.items():
            with desk.store.reading() as tx:
                stored.update((name, reply.case_id, reply.is_automatic) for reply in tx.all(select(Reply)))
        yield from _differences("reply", due, stored)

    def _events(self):
        receiver, due = self._system.receiver, Counter()
        for key, view in self._views.items():
            due.update((*key, name) for name in ("case.created", _LAST_EVENT.get(view.case.state)) if name)
        for desk, case_ids in map(cases_of, self._merchants.replied):
            due.update((desk, case_id, "case.replied") for case_id in case_ids)
        taken = Counter(
            (event["data"]["desk"], event["data"]["id"], event["type"]) for event in receiver.taken.values()
        )
        yield from _differences("outgoing event", due, taken)
        if receiver.badly_signed:
            yield f"{receiver.badly_signed} outgoing events were badly signed"
        for event_id, event in receiver.tries:
            if receiver.taken.get(event_id) != event:
                yield f"the outgoing event {event_id} changed its id or its content between two tries"
        for name, desk in self._system.desks.items():
            if left := outbox.backlog(desk).count:
                yield f"{name}: {left} events are left in the outbox"

    def _leaks(self):
        system = self._system
        texts = {
            "a letter": "\n".join(f"{letter.items()}\n{letter.get_content()}" for _, letter in self._letters),
            "an alert": json.dumps(system.slack.posts),
            "an outgoing event": json.dumps(system.receiver.tries),
            **{log.name: log.read_text() for log in system.folder.glob("*.log")},
        }
        url, secret = system.receiver.environment.values()
        secrets = [
            urlsplit(url).path,
            secret.removeprefix("whsec_"),
            system.slack.url,
            *self._processor.tokens.values(),
        ]
        for place, text in texts.items():
            if planted := PLANTED.search(text):
                yield f"{place} has the payer's {planted[0]}"
            if any(secret in text for secret in secrets):
                yield f"{place} has a secret"
        if not system.slack.posts:
            yield "no alert was posted"

    def _audits(self):
        for name, desk in self._system.desks.items():
            with desk.store.reading() as tx:
                if fault := verify(tx).fault:
                    yield f"{name}: {fault}"

    def _logs(self):
        logs = self._system.folder.glob("*.log")
        yield from (f"{log.name} has a traceback" for log in logs if "Traceback" in log.read_text())


def _differences(what, due, found):
    for key in sorted((due - found) + (found - due)):
        yield f"the {what} {key} is there {found[key]} times, and not {due[key]}"
