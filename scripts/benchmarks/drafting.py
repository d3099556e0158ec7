"""Drafting a notice, against only parsing it."""

import email
import email.policy
import email.utils
import functools
import gc
from itertools import islice
from statistics import median

from benchmarks.desks import DESK, settings_in
from benchmarks.measuring import ROOT, Figure, timed
from benchmarks.notices import distinct_notices
from noticedesk import wiring
from noticedesk.adapters.mail_files import messages_in
from noticedesk.settings import load_settings

_PASSES = 3
_VARIED = ROOT / "tests" / "notices" / "everyday.mbox"


def measure(folder, size):
    notices = [mail.raw for mail in messages_in(str(_VARIED))]
    senders = {email.utils.parseaddr(email.message_from_bytes(raw)["From"])[1].lower() for raw in notices}
    yield _compared("varied notices", settings_in(folder / "new", senders - {""}), notices, 10)
    notices = list(islice(distinct_notices(), round(400 * size)))
    yield _compared("taught layouts", settings_in(folder / "own"), notices, 5)


def _compared(name, config, notices, most_times):
    settings = load_settings(config)
    desk = settings.desk(DESK)
    pipeline = wiring.pipeline_for(desk, wiring.model_for(settings, desk))
    results = [result for raw in notices for result in pipeline.draft(raw)]  # Start-up: the model and the patterns.
    passes = []
    for _ in range(_PASSES):
        _forget()
        parsing = sum(timed(_parse, raw) for raw in notices) / len(notices)
        drafting = sum(timed(pipeline.draft, raw) for raw in notices) / len(notices)
        passes.append((parsing, drafting))
    parsing, drafting = map(median, zip(*passes, strict=True))
    letters = sum(not result.refusal for result in results)
    return Figure(
        f"{name} ({len(notices)} notices, {len(results)} payments, {letters} letters)",
        f"{drafting * 1e3:.1f} ms against {parsing * 1e3:.2f} ms, {drafting / parsing:.1f} times",
        f"at most {most_times} times",
        drafting <= most_times * parsing,
    )


def _parse(raw):
    """As far as any reader must go: the sender, the subject and the decoded text."""
    message = email.message_from_bytes(raw, policy=email.policy.default)
    body = message.get_body(("plain", "html"))
    return message["From"], message["Subject"], body and body.get_content()


def _forget():
    """Empties every cache of what was read. Compiled vocabulary, whose caches have no bound, and templates stay."""
    memo = type(functools.cache(len))
    for cache in (each for each in gc.get_objects() if type(each) is memo):
        if cache.cache_info().maxsize and "noticedesk" in cache.__module__ and "letters" not in cache.__module__:
            cache.cache_clear()
