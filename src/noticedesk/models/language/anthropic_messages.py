"""The back end for Anthropic's Messages API."""

import logging
from collections.abc import Iterable
from typing import cast

import anthropic
from anthropic.types import MessageParam
from pydantic import BaseModel

from noticedesk.core.reasons import Refusal
from noticedesk.models.language import service
from noticedesk.models.language.prompt import Prompt
from noticedesk.models.language.service import Reply, Usage
from noticedesk.settings.model import ModelSettings

_STOPS = {"refusal": service.REFUSED, "max_tokens": service.CUT_OFF, "model_context_window_exceeded": service.CUT_OFF}


class _Block(BaseModel):
    type: str
    text: str = ""


class _Tokens(BaseModel):
    input_tokens: int = 0
    output_tokens: int = 0


class _Message(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Tokens = _Tokens()

    @property
    def text(self) -> str | Refusal:
        if self.stop_reason != "end_turn":
            return _STOPS.get(self.stop_reason or "", service.UNFINISHED)
        return "".join(block.text for block in self.content if block.type == "text")  # Thinking may come first.


class AnthropicMessages:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        # At DEBUG this logger prints each request whole, and the SDK's traces can be set to carry it too.
        logging.getLogger("anthropic._base_client").setLevel(logging.INFO)
        http = service.http_client(settings)
        self._client = anthropic.Anthropic(
            api_key=service.STAND_IN_KEY,
            base_url=settings.base_url,
            max_retries=0,
            timeout=http.timeout,
            http_client=http,
            open_telemetry=False,
        )

    def __call__(self, prompt: Prompt) -> Reply:
        try:
            response = self._client.messages.with_raw_response.create(
                model=self._settings.name,
                max_tokens=self._settings.most_output,
                system=prompt.instructions,
                messages=cast(Iterable[MessageParam], prompt.turns),
                output_config={"format": {"type": "json_schema", "schema": prompt.schema}},
            ).http_response
        except anthropic.APIConnectionError as error:
            raise service.unreached(timed_out=isinstance(error, anthropic.APITimeoutError)) from None
        except anthropic.APIStatusError as error:
            response = error.response
        if not response.is_success:
            return service.rejected(response)
        message = service.body_of(response, _Message)
        return Reply(message.text, Usage(self._settings.name, message.usage.input_tokens, message.usage.output_tokens))
