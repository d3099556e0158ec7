"""Results as the JSON objects that `--json` prints and the API serves. Importing this loads no database code."""

from typing import TYPE_CHECKING

from noticedesk.adapters.mail_files import MailFile
from noticedesk.core.guard.findings import Finding
from noticedesk.core.preview import Preview, preview_of
from noticedesk.core.result import Result

if TYPE_CHECKING:
    from noticedesk.services.queries.case_views import CaseView


def finding_line(finding: Finding) -> dict[str, object]:
    return {"rule": finding.rule, "quote": finding.quote, "fix": finding.fix}


def result_line(mail: MailFile, result: Result) -> dict[str, object]:
    return {"file": mail.path, "message": mail.number, **_preview_line(preview_of(result))}


def case_line(view: "CaseView") -> dict[str, object]:
    case, check = view.case, view.version.check
    return {
        "id": case.id,
        "notice": case.notice_id,
        "state": case.state,
        "hold": case.hold,
        "overtaken_by": list(view.overtaken_by),
        "lane": case.lane,
        "replies": view.replies,
        "reminder_of": case.reminder_of,
        "received_at": case.opened_at.isoformat(timespec="seconds"),
        "file": view.origin,
        **_preview_line(view.preview()),
        "claims": [claim.model_dump(mode="json") for claim in check.claims] if check else [],
    }


def _preview_line(preview: Preview) -> dict[str, object]:
    due = preview.due and preview.due.isoformat()
    return vars(preview) | {"due": due, "findings": [finding_line(finding) for finding in preview.findings]}
