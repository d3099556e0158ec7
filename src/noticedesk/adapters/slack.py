"""A Slack incoming webhook. Nothing ever comes back from Slack."""

import html
import json

from noticedesk.adapters.webhook import Webhook
from noticedesk.ports import PostResult

_LONGEST = 3000


class SlackWebhook:
    def __init__(self, variable: str) -> None:
        self._webhook = Webhook(variable, "Slack", "the alert")

    def check_settings(self) -> None:
        self._webhook.url()

    def post(self, text: str) -> PostResult:
        escaped = html.escape(text, quote=False)[:_LONGEST]
        payload = {
            "text": escaped,
            "mrkdwn": False,
            "blocks": [{"type": "section", "text": {"type": "plain_text", "text": escaped, "emoji": False}}],
            "unfurl_links": False,
            "unfurl_media": False,
        }
        return self._webhook.post(json.dumps(payload))
