"""Results as the JSON objects that `--json` prints."""

from noticedesk.adapters.mail_files import MailFile
from noticedesk.core.guard.findings import Finding
from noticedesk.core.result import Result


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
