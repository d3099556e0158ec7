"""The pipeline's `Model` for a language model: one call, and one more if the answer can be mended."""

import time
from collections.abc import Callable
from functools import cached_property
from hashlib import sha256

from noticedesk.core.catalog import optional_fields, required_fields
from noticedesk.core.proposal import Question
from noticedesk.core.proposers.answer import ModelUnavailableError
from noticedesk.core.proposers.model import places_of_value
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.models.language.breaker import Breaker
from noticedesk.models.language.form import TEMPLATE, Form
from noticedesk.models.language.prompt import TRIAL, Prompt, prompt_for
from noticedesk.models.language.service import TOO_LONG, Service, Usage
from noticedesk.settings.model import ModelSettings, Provider

_MALFORMED = "it is missing, or is not of the type or among the choices described"
_UNSUPPORTED = "the message does not give this value for this payment, or it is not written in the form described"
_LEFT_EMPTY = 'this template needs it. Look again, and leave it "" if the message does not state it'
_INVALID_TWICE = Refusal(Reason.INVALID_ANSWER, "The language model gave no valid answer in two tries.")
_ANSWERS_KEPT = 5000


class LanguageModel:
    """Connects on the first question. `on_usage` hears of each call that the service answered."""

    def __init__(
        self,
        settings: ModelSettings,
        on_usage: Callable[[Usage], None] = lambda usage: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.on_usage = on_usage
        self.needs_second_reading = settings.second_reading
        self._settings = settings
        self._breaker = Breaker(clock)
        # A report that meets a rate limit is tried again from its first row, and would never reach its last.
        self._answers: dict[bytes, str] = {}

    def answer(self, question: Question) -> str | Refusal:
        prompt = prompt_for(question)
        key = sha256(repr(prompt).encode()).digest()
        if known := self._answers.get(key):
            return known
        form = self._settled(question, prompt)
        if isinstance(form, Refusal):
            return form
        if len(self._answers) >= _ANSWERS_KEPT:
            self._answers.clear()
        answer = self._answers[key] = form.as_answer()
        return answer

    def check(self) -> None:
        """Makes one small call, with no notice in it. Raises ModelUnavailableError."""
        content = self._call(TRIAL)
        if isinstance(content, str) and not Form.read(content, ()).entries:
            raise ModelUnavailableError(
                "The language model answers, but its server does not enforce the schema. Check provider."
            )

    def _settled(self, question: Question, prompt: Prompt) -> Form | Refusal:
        first = self._ask(question, prompt)
        if isinstance(first, Refusal):
            return first
        problems = _mendable(question, first)
        problems |= dict.fromkeys(first.gaps, _MALFORMED)
        if not problems:
            return first
        second = self._ask(question, prompt.again(first, problems))
        if isinstance(second, Refusal):
            return second
        form = first.amended(second, problems)
        return _INVALID_TWICE if form.gaps else form

    def _ask(self, question: Question, prompt: Prompt) -> Form | Refusal:
        if prompt.tokens > self._settings.most_input:
            return TOO_LONG
        with self._breaker.calling():
            content = self._call(prompt)
        return content if isinstance(content, Refusal) else Form.read(content, question.kinds_by_id)

    def _call(self, prompt: Prompt) -> str | Refusal:
        reply = self._service(prompt)
        if reply.usage:
            self.on_usage(reply.usage)
        return reply.content

    @cached_property
    def _service(self) -> Service:
        sdk = "anthropic" if self._settings.provider is Provider.ANTHROPIC else "openai"
        try:
            if sdk == "anthropic":
                from noticedesk.models.language.anthropic_messages import AnthropicMessages

                return AnthropicMessages(self._settings)
            from noticedesk.models.language.openai_chat import OpenAIChat

            return OpenAIChat(self._settings)
        except ImportError:
            raise ModelUnavailableError(
                f"This desk's language model needs the {sdk} package. In noticedesk's folder: pip install '.[{sdk}]'"
            ) from None


def _mendable(question: Question, form: Form) -> dict[str, str]:
    """The values that another look could mend: those that the letter lacks, and those that are not in the notice.

    It is never told what the rules make of the notice, or it would only be guessing at what they want to hear.
    """
    kind = question.kinds_by_id.get(str(form.entries.get(TEMPLATE)))
    if kind is None:
        return {}
    problems = {}
    for name in (*required_fields(kind), *optional_fields(kind)):
        text = form.entries.get(name)
        if not text and name in required_fields(kind, question.envelope.omits):
            problems[str(name)] = _LEFT_EMPTY
        elif isinstance(text, str) and text and not places_of_value(question, name, text):
            problems[str(name)] = _UNSUPPORTED
    return problems
