"""Results as the JSON objects that `--json` prints."""

from typing import TYPE_CHECKING

from noticedesk.adapters.mail_files import MailFile
from noticedesk.core.guard.findings import Finding
from noticedesk.core.result import Result

if TYPE_CHECKING:
    from noticedesk.services.showing.viewing import CaseView


def finding_line(finding: Finding) -> dict[str, object]:
    return {"rule": finding.rule, "quote": finding.quote, "fix": finding.fix}


def result_line(mail: MailFile, result: Result) -> dict[str, object]:
    # A letter that the guard held is not handed to programs: the findings say what was wrong with it.
    letter = None if result.refusal else result.draft
    return {
        "file": mail.path,
        "message": mail.number,
        "outcome": result.outcome,
        "reason": result.refusal and result.refusal.reason,
        "explanation": result.refusal and result.refusal.explanation,
        "due": result.due and result.due.isoformat(),
        "trusted": result.is_trusted,
        "template": result.template,
        "tier": result.tier,
        "candidates": result.candidates,
        "fields": result.fields,
        "missing": result.missing,
        "discarded": [{"field": entry.field, "why": entry.why} for entry in result.discarded],
        "subject": letter and letter.subject,
        "body": letter and letter.body,
        "findings": [finding_line(finding) for finding in result.findings],
        "withheld": result.withheld,
        "remarks": result.remarks,
    }


def case_line(view: "CaseView") -> dict[str, object]:
    case, version, evidence = view.case, view.version, view.evidence
    letter = None if view.reason else version.letter
    return {
        "id": case.id,
        "notice": case.notice_id,
        "state": case.state,
        "hold": case.hold,
        "received_at": case.opened_at.isoformat(timespec="seconds"),
        "due": case.due_on and case.due_on.isoformat(),
        "file": view.origin,
        "outcome": view.outcome,
        "reason": view.reason,
        "explanation": view.explanation or None,
        "trusted": case.is_trusted,
        "template": case.template,
        "tier": case.tier,
        "candidates": evidence.candidates,
        "fields": view.fields,
        "missing": version.missing,
        "discarded": [{"field": entry.field, "why": entry.why} for entry in evidence.discarded],
        "subject": letter and letter.subject,
        "body": letter and letter.body,
        "findings": [finding_line(finding) for finding in version.open_findings],
        "withheld": evidence.withheld,
        "remarks": [*evidence.remarks, *filter(None, [evidence.repeat])],
        "claims": [claim.model_dump(mode="json") for claim in version.check.claims] if version.check else [],
    }
