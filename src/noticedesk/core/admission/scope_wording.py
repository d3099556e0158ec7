"""How notices word what is out of scope. All but `CHANGE_CODE` read a statement in plain lower-case words."""

import regex


def _any_of(*phrases: str) -> regex.Pattern[str]:
    return regex.compile(rf"\b(?:{'|'.join(phrases)})\b")


CHANGE_CODE = regex.compile(r"(?<![\w/#-])C(?:0[1-9]|1[0-4]|6[1-9])(?![^\W_]|-[0-9])")
# Not in a title such as "returns and NOCs", which a plain return may have too.
CHANGE_WORDS = _any_of(
    r"(?<!(?:/|or |and |& )|returns? )(?:notifications? of change|notice of change|noc|change code|corrected data)"
    r"(?! ?(?:/|or |and |& )return)",
    r"^sec(?: code)?: cor$|cor entry",
)

_BANK = (
    r"(?:(?:bank(?:ing)?|deposit|payout|settlement|funding|checking|ach|direct deposit|remittance|disbursement) "
    r"(?:account|acct|details|info(?:rmation)?|instructions|destination)s?|account (?:number|details|on file)"
    r"|routing(?: number)?|dda|banks?(?! (?:returned|sent|said|says|reason|code|statement)|'s))"
)
_CHANGE = r"(?:chang|updat|switch|replac|swap|redirect|mov|amend|modif)(?:e|es|ed|ing|y|ied|ication)?"
_FEW = r"(?: [^\s,;]+){0,4}?"
_ASKS = r"(?:request(?:s|ed|ing)?|ask(?:s|ed|ing) (?:us )?(?:to|that)|(?<!will )wants?|wish(?:es)?|would like)"

ANY_CHANGE = _any_of(rf"{_CHANGE}{_FEW} {_BANK}", rf"new {_BANK}", rf"{_BANK} {_CHANGE}")
# A change that someone asks for, as against the advice, common in a return, to get the details mended.
REQUESTED_CHANGE = _any_of(
    rf"{_ASKS}{_FEW} {_CHANGE}{_FEW} {_BANK}",
    rf"(?<!(?:on|after|upon) ){_BANK} (?:change|update)(?: request\w*| notice| notification|$)",
    rf"(?:switch|redirect|reroute|point|move|change){_FEW} (?:deposits|payouts|funding|settlements) "
    r"(?:over )?(?:to|at)",
    rf"{_ASKS}{_FEW}{_FEW} (?:at|to) (?:another|a different|a new) (?:bank|account|institution)",
    rf"(?:send|route|direct|redirect|point|pay|move|reissue|re ?send){_FEW}{_FEW} "
    r"to (?:this|the following) (?:new|other) (?:bank )?account",
)
# A change that is reported and not asked for. In a return, it is the reason why the payment came back.
REPORTED_CHANGE = _any_of(
    rf"(?:chang|switch|mov)(?:ed|ing)(?: to)?(?: (?:their|its|his|her|a|new|another|different|the))* {_BANK}",
    rf"{_BANK}{_FEW} (?:was|were|has been|have been|has|have) (?:changed|updated|replaced|switched)",
    rf"change (?:of|in|to){_FEW} {_BANK}",
)
NEW_ACCOUNT = _any_of(r"(?:new|replacement|updated) (?:\w+ ){0,2}(?:account|acct|dda)\b[^.;0-9]{0,30}[0-9]{4,}")
# New details, with their whole number, are a change however they are put.
NEW_DETAILS = _any_of(
    r"(?:new|newer|replacement|updated|corrected|correct|different|another|alternate|opened|instead|going forward"
    r"|from now on|future|replac\w+|switch\w*|redirect\w*|use)\b[^.;]{0,100}?"
    r"\b(?:routing|aba|account|acct|dda)\b(?! (?:ending|ends|last))[^.;0-9*•]{0,30}(?<!x)[0-9]{6,}",
    r"(?:point|swap|send|move|moved|switch)\b[^.;]{0,120}(?:[0-9]{6}[^.;]{0,20}\brouting|\brouting\b[^.;]{0,30}account)",
    r"(?:routing|account)\b[^.;0-9]{0,20}[0-9]{6,}+[^.;]{0,80}\b(?:instead|going forward|from now on)",
)

# "Chargeback ratio" and the like are about the merchant's record, and report no dispute.
_NOT_ONE_CASE = (
    r"(?! (?:fund|recov|cover|rates?|ratios?|risk|history|levels?|exposure|activity|polic|thresholds?|count|window"
    r"|rights|questions|team|process|guide|cent))"
)
DISPUTE = _any_of(
    rf"(?:charge ?back|disput(?:e|ed|ing)|retrieval|representment|(?:pre ?)?arbitration|contest){_NOT_ONE_CASE}",
    r"charged (?:\w+ ){0,3}?back|disputes (?:the|this|a|an)|copy request",
    r"(?:1st|2nd|first|second) cb|type: cb|network (?:reason|code)(?: code)?: (?:1[0-3]\.[0-9]|4[0-9]{3})|rebuttal",
    r"compelling evidence|issuer (?:recourse|clawback)|(?:returned|reversed) by (?:the )?issuer",
    r"(?:card company|card issuer)(?: \w+){1,3} back",
    r"(?:issuer|issuing bank|cardholder) (?:inquiry|claim)|told (?:\w+ ){1,2}issuer",
    r"(?:issuer|issuing bank) (?:has )?(?:ask|request|open|rais|fil|want|revers|pull|t[ao])\w+",
)
# Ends the words before a dispute that is only spoken of in general.
DISPUTE_IN_GENERAL = regex.compile(
    r"(?r)\b(?:any|to|about|for|(?:risk|history|likelihood|chance|rights?) of(?: [\w ]+ and)?"
    r"|high|elevated|recover|cover|fund|unlike|including)(?: (?:a|an|the|card|lost))* $"
)
CARD = _any_of("card|cardholder|issuer|visa|mastercard|amex|american express")
ACH = _any_of("ach|e ?check|us bank account|bank (?:debit|account)|direct debit")
BANK_PAYMENT = _any_of(ACH.pattern, "bank (?:payment|transfer)|checking|savings|returned|account (?:ending|last)")
REVIEW = _any_of("review|underwriting|risk|hold|released?")

_PROOF = (
    r"(?:(?:proof|evidence) of (?:\w+ )?authori[sz]ation|poa"
    r"|copy of (?:the |a |your )?(?:\w+ ){0,2}authori[sz]ation|authori[sz]ation (?:proof|copy))"
)
PROOF_REQUEST = _any_of(
    rf"(?:{_ASKS}|ask(?:s|ed|ing) for|provide|send|submit|supply|upload|furnish|needs?|requires?){_FEW}:? {_PROOF}",
    rf"{_PROOF}(?: \(poa\))?:?(?: is| has been| was)? (?:request(?:s|ed)?|required|needed|due)",
    rf"(?<=^|type: |event: ){_PROOF}(?=$|:| [-–—(]| for)",
)
# Signs that a bank is asking, since a processor's own review may want the same document.
RECEIVING_BANK = _any_of(r"rdfi|odfi|nacha|(?:receiving|\w+'s) bank|bank (?:has|is)|banking days|trace")
