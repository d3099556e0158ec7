"""What noticedesk never writes about, whoever sent it. These are constants on purpose: no setting reaches them."""

import regex

from noticedesk.core.clauses import Cue, cues_of, statement_of
from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.tokens.codes import CODE
from noticedesk.core.vocabulary import mentions

CHANGE_NOTIFICATION = Refusal(
    Reason.OUT_OF_SCOPE, "This is a notification of change, not a return. Hand it to whoever keeps the bank details."
)
BANK_DETAIL_CHANGE = Refusal(
    Reason.OUT_OF_SCOPE,
    "The message is about changing bank details, which noticedesk never handles. Verify it by another channel.",
)
CHARGEBACK = Refusal(
    Reason.OUT_OF_SCOPE, "This is a chargeback or card dispute. Hand it to whoever handles disputes; it has a deadline."
)

_CHANGE_CODE = regex.compile(r"(?<![\w/#-])C(?:0[1-9]|1[0-4]|6[1-9])(?![^\W_]|-[0-9])")
_CHANGE_WORDS = regex.compile(
    r"(?<!(?:/|or |and |& )|returns? )\b(?:notifications? of change|notice of change|noc|change code|corrected data)\b"
    r"(?! ?(?:/|or |and |& )return)|^sec(?: code)?: cor$"
)

_BANK = (
    r"(?:(?:bank(?:ing)?|deposit|payout|settlement|funding|checking|ach|direct deposit|remittance|disbursement) "
    r"(?:account|acct|details|info(?:rmation)?|instructions|destination)s?|account (?:number|details|on file)"
    r"|routing(?: number)?|dda|banks?(?! (?:returned|sent|said|says|reason|code|statement)|'s))"
)
_CHANGE = r"(?:chang|updat|switch|replac|swap|redirect|mov|amend|modif)(?:e|es|ed|ing|y|ied|ication)?"
_FEW = r"(?: [^\s,;]+){0,4}?"
# A change that someone asks for or reports, as against the advice, common in a return, to get the details mended.
_REQUESTED_CHANGE = regex.compile(
    rf"""\b(?:(?:request(?:s|ed|ing)?|ask(?:s|ed|ing) (?:us )?(?:to|that)|wants?|wish(?:es)?|would like){_FEW} {_CHANGE}{_FEW} {_BANK}
|(?:changed|switched|moved|switching|changing|moving)(?: to)?(?: (?:their|its|his|her|a|new|another|different|the))* {_BANK}
|{_BANK}{_FEW} (?:was|were|has been|have been|has|have) (?:changed|updated|replaced|switched)
|{_BANK} (?:change|update)(?: request\w*| notice| notification|$)|change (?:of|in|to){_FEW} {_BANK}
|(?:send|route|direct|redirect|point|pay|move|reissue|re ?send){_FEW}{_FEW} to (?:this|the following|their|the) (?:new|other) (?:bank )?account)\b""".replace(
        "\n", ""
    )
)
_ANY_CHANGE = regex.compile(rf"\b(?:{_CHANGE}{_FEW} {_BANK}|new {_BANK}|{_BANK} {_CHANGE})\b")
# New details, with their number, are a change however they are put.
_NEW_DETAILS = regex.compile(
    r"\b(?:new|newer|replacement|updated|corrected|correct|different|another|alternate|opened|instead|going forward"
    r"|from now on|future|replac\w+|switch\w*|redirect\w*|use)\b[^.;]{0,100}?"
    r"\b(?:routing|aba|account|acct|dda)\b(?! (?:ending|ends|last))[^.;0-9*•]{0,30}(?<!x)[0-9]{6}"
    r"|\b(?:point|swap|send|move|moved|switch)\b[^.;]{0,120}(?:[0-9]{6}[^.;]{0,20}\brouting|\brouting\b[^.;]{0,30}account)"
    r"|\b(?:would rather|swap (?:those|them|it))\b[^.;]{0,80}\b(?:savings|checking|account|on your side)\b"
    r"|\b(?:new|replacement|updated) (?:\w+ ){0,2}(?:account|acct|dda)\b[^.;0-9]{0,30}[0-9]{4}"
    r"|\b(?:routing|account)\b[^.;0-9]{0,20}[0-9]{6,}[^.;]{0,80}\b(?:instead|going forward|from now on)\b"
)

_DISPUTE = regex.compile(
    r"\b(?:charge ?back|charged (?:\w+ ){0,3}?back|disput(?:e|ed|ing)|disputes (?:the|this|a|an)|retrieval|representment"
    r"|(?:pre ?)?arbitration|copy request|(?:issuer|issuing bank|cardholder) (?:inquiry|claim)"
    r"|(?:issuer|issuing bank) (?:has )?(?:ask|request|open|rais|fil|want|revers|pull|t[ao])\w+|told (?:\w+ ){1,2}issuer|contest)\b"
    r"(?! (?:fund|recov|cover|rates?|ratios?|risk|history|levels?|exposure|activity|polic|thresholds?|count|window|rights|questions|team|process|guide|cent))"
)
_DISPUTE_IN_GENERAL = regex.compile(
    r"(?r)\b(?:any|to|about|for|risk of|history of|likelihood of|chance of|right of|high|elevated|recover|cover|fund|unlike)(?: (?:a|an|the|card|lost))* $"
)
_CARD = regex.compile(r"\b(?:card|cardholder|issuer|visa|mastercard|amex)\b")


def out_of_scope(item: Item) -> Refusal | None:
    """Footers, payer memos and quoted threads are not looked at. A report's title does not speak for each row."""
    own = [cell for cell in item.cells if cell.is_current]
    around = [cell for cell in item.context if cell.is_current]
    has_code = any(CODE.search(cell.text) for cell in own)
    if any(_is_change_notification(cell, has_code) for cell in own):
        return CHANGE_NOTIFICATION
    if any(_changes_bank_details(cell, has_code or item.is_row) for cell in own + around):
        return BANK_DETAIL_CHANGE
    # Some processors call an ACH return a dispute, so a return code settles the rail unless a card is named too.
    if any(_is_dispute(cell, has_code) for cell in (own if has_code else own + around)):
        return CHARGEBACK
    return None


def _is_asserted(cue: Cue) -> bool:
    return not (cue.is_negated or cue.is_supposed or cue.is_recalled)


def _is_change_notification(cell: Cell, has_code: bool) -> bool:
    statement = statement_of(cell)
    if _CHANGE_CODE.search(cell.text) and not mentions("labels.identifier", cell.key):
        return True
    return not has_code and any(map(_is_asserted, cues_of(_CHANGE_WORDS, statement)))


def _changes_bank_details(cell: Cell, is_return: bool) -> bool:
    statement = statement_of(cell)
    if _NEW_DETAILS.search(statement):
        return True
    if mentions("labels.risk", cell.key) or CODE.search(cell.text):  # "R12, account moved to another bank"
        return False
    if any(cue.is_fact for cue in cues_of(_REQUESTED_CHANGE, statement)):
        return True
    return not is_return and any(
        _is_asserted(cue) and (cell.zone is Zone.SUBJECT or not cue.is_open) for cue in cues_of(_ANY_CHANGE, statement)
    )


def _is_dispute(cell: Cell, has_code: bool) -> bool:
    statement = statement_of(cell)
    if mentions("labels.risk", cell.key) or (has_code and not _CARD.search(statement)):
        return False
    return any(_is_asserted(cue) and not _DISPUTE_IN_GENERAL.match(cue.before) for cue in cues_of(_DISPUTE, statement))
