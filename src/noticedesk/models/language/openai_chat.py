"""The back end for OpenAI's Chat Completions API, and for the servers that copy it."""

from typing import Any

import openai
from pydantic import BaseModel, Field

from noticedesk.core.reasons import Refusal
from noticedesk.models.language import service
from noticedesk.models.language.prompt import Prompt
from noticedesk.models.language.service import Reply, Usage
from noticedesk.settings.model import ModelSettings, Provider


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None

    @property
    def content(self) -> str | Refusal:
        if self.message.refusal or self.finish_reason == "content_filter":
            return service.REFUSED
        if self.finish_reason == "stop":
            return self.message.content or ""
        return service.CUT_OFF if self.finish_reason == "length" else service.UNFINISHED


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None
    error: None = None


class OpenAIChat:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        http = service.http_client(settings)
        self._client = openai.OpenAI(
            api_key=service.STAND_IN_KEY,
            base_url=settings.base_url,
            max_retries=0,
            timeout=http.timeout,
            http_client=http,
        )

    def __call__(self, prompt: Prompt) -> Reply:
        try:
            response = self._client.chat.completions.with_raw_response.create(**self._request(prompt)).http_response
        except openai.APIConnectionError as error:
            raise service.unreached(timed_out=isinstance(error, openai.APITimeoutError)) from None
        except openai.APIStatusError as error:
            response = error.response
        if not response.is_success:
            return service.rejected(response)
        completion = service.body_of(response, _Completion)
        tokens = completion.usage or _Tokens()
        usage = Usage(self._settings.name, tokens.prompt_tokens or 0, tokens.completion_tokens or 0)
        return Reply(completion.choices[0].content, usage)

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        settings = self._settings
        request: dict[str, Any] = {
            "model": settings.name,
            "messages": [{"role": "system", "content": prompt.instructions}, *prompt.turns],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "notice", "strict": True, "schema": prompt.schema},
            },
        }
        if settings.provider is Provider.OPENAI:
            # Its reasoning models refuse `max_tokens` and `temperature`, and a project may store chats by default.
            return request | {"max_completion_tokens": settings.most_output, "store": False}
        if settings.provider is Provider.LLAMA_CPP_PYTHON:
            request["response_format"] = {"type": "json_object", "schema": prompt.schema}  # It enforces no other.
        # Ollama does not know `max_completion_tokens`, and samples at 1.0 unless it is told.
        return request | {"max_tokens": settings.most_output, "temperature": 0}
