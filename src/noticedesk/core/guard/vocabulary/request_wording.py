"""How people ask for bank details, and how they warn against giving them. `phrases.py` explains the notation."""

# What is never asked for.
SECRETS = """
    bank|banking|account|acct|payout|deposit|ach|wire|wiring|routing|card|settlement|remittance|financial|eft DETAILS
    your|new|updated payment DETAILS
    bank|banking|payout arrangements
    screenshot+|photo|picture of ?OWNER|online banking|bank app|account|showing|page|screen
    account|acct|routing|transit|aba|card|bank|checking|savings number+|no|digits
    DETAILS|number+|digits of|for|on|from ?OWNER|ACCOUNT_KIND|debit|credit account|card|bank
    number+|digits ?printed at|on|along|from the bottom
    routing|aba|iban|bic|micr|cvv|cvc|rtn|password+|passcode+|credentials|username|pin|ssn
    swift|sort|bank|security|verification code+
    one time code+
    social security number+
    bank|banking|plaid login+|logon|log|sign
    void|voided|cancelled|canceled|blank ?business|company|paper check+|cheque+
    photo|picture|image|scan|copy of ?OWNER|one check|checks|cheque+|card
    front|back|side|sides of ?OWNER|debit|credit|bank card|check
    deposit slip+|form+
    bank ?verification|confirmation letter
    micro|trial|test deposit+
    microdeposit+
"""
# A secret is asked for when one of these comes before it in the sentence ...
ASKS_BEFORE = """
    GIVE|CHANGE|need|needs|require|requires|request|requesting|requests|ask|asking|asks|want|collect|obtain|awaiting
    reply|replying|respond|responding|answer|back|call|phone|contact|return|reach|come ... with
    let|letting us|me know
    what|which ?BE your|the
    may|can|could|might we|i have|get|see
    waiting for|on
    once|when|until|after|soon ?as we have|receive|get
    we ?BE|still missing|lack
    we ?would|d|ll like|appreciate|love
    help+ to have
    get+ us
    without your|a
    go over|through
"""
# ... or one of these comes after it.
ASKS_AFTER = """
    needed|required|requested|necessary
    must|should|need|needs|have|has|can ?to be sent|provided|updated|confirmed|verified|changed|entered|submitted|
        supplied|emailed|corrected|shared|resubmitted
    need|needs|require|requires updating|confirming|verifying|verification|confirmation|correcting|changing
    would help
"""
# The merchant's own secret is taken as asked for even with no verb, unless the sentence only says how it stands.
STATEMENT_WORDS = """
    invalid valid wrong incorrect correct mistyped match+ changed unchanged same safe secure private encrypted stored
    already ending ends shown shows appear+ listed masked hidden check checked rejected found locate recognize+ file
    corrected updated received thank thanks cover redact hide black mask protect+ stay+ remain+ affected fine error
    forgot forgotten reset
"""
# "We have no routing number for you. Please send it."
ASKS_FOR_IT = """
    GIVE|CHANGE|need|require ?us|me it|them|these|those|both|one|yours
    do so|this|that now|today|by|soon|right|immediately
    GIVE|CHANGE|with|need ?us|me the|a|your correct|new|right|updated|valid|current|full one|ones|number+|DETAILS
"""

# Requests that are whole without a secret: they move the merchant's money to another account.
REDIRECTIONS = """
    CHANGE|provide|give|enter|reenter|submit|supply|verify|reverify|confirm|reconfirm|validate ?OWNER ACCOUNT_KIND
        account+
    CHANGE ?OWNER payout|deposit|settlement method+|destination|settings|preferences
    CHANGE ?OWNER direct deposit
    CHANGE ?OWNER bank|banks|banking
    CHANGE ?OWNER account+ .. file|payout+|deposit+|paid|where
    CHANGE|provide|give|send|enter|use|using|open|need|require|supply|submit|with ?us|me|up|a|an|your|to OTHER
        ?ACCOUNT_KIND|business account+
    CHANGE|move|moving|redirect|reroute|route|direct|point|send|transfer ... to|at|into ?a|an|your|the|our OTHER
        ?ACCOUNT_KIND account+|bank
    CHANGE|redirect|reroute where ... payout+|deposit+|funds|money|paid
    redirect|reroute ?OWNER payout+|deposit+|funds|payments
    tell|let|confirm|specify|advise|indicate .. which|what ?OTHER|ACCOUNT_KIND account|bank
    which|what ?OTHER|ACCOUNT_KIND account|bank should|would|do|can|shall we|you
    tell|let|confirm|advise .. where ... send|deposit|pay|wire|go|sent
    where should|can|shall|do we send|deposit|pay|wire
    GIVE|with|know .. account|bank ?that|which|where you ?would|d|now want|like|prefer|wish
    send|wire|transfer|pay|remit|move ... to our OTHER|updated ?ACCOUNT_KIND account
    account|bank ... GIVE|know ?us|me the|your new|correct|updated number+|one|DETAILS
    have|got ?a|an OTHER ?ACCOUNT_KIND account ... we
    log|sign|login in|into|on|to ?to your ?online bank|banking .. through|via|using|here|link|so
    send|wire|transfer|pay|remit|move .. funds|money|balance|amount|payment .. to the|this|our ?following|new account
        below|instead
    send|wire|transfer|pay|remit|move ... to the|this following ?ACCOUNT_KIND account
    OTHER ?ACCOUNT_KIND account ?BE|will needed|required
    ACCOUNT_KIND account ?on|file must|should|needs|has ?to be ?re
        updated|changed|replaced|verified|reverified|relinked|linked
"""

# From one of these to the end of its clause, nothing is a request.
DISCLAIMERS = """
    NOT ?ever|will|would|be|to|going|you|we|currently|normally ASK|GIVE|CHANGE|reply|respond|call|contact|phone|click
    NOT ?ever|be have|has|necessary|reason|expected|obliged|obligation to|for
    nobody|none ... ASK|call|phone|email|text|contact
    no one ... ASK|call|phone|email|text|contact
    leave|keep ... out of
    no ?ACCOUNT_KIND|new|further|other|employee|member|staff|agent|representative|of|our|team will|would|should|ever
        ?ever ASK
    no ... DETAILS|number+|account|change+|update+ ... needed|required|necessary|requested
    nothing ... ASK|CHANGE
    NOT ?ever|will|be store|keep|see|show|display|print|collect
    NOT a request
    no time|circumstances|point
    avoid|refrain|against ?from GIVE|CHANGE|emailing|texting|putting
    without ASK|GIVE|CHANGE
    if|should|when|whenever anyone|someone|somebody|anybody ... ASK|tells|call+|contact+|claim+
    if|should|when|whenever .. receive|get|see .. MESSAGE
    if|should|when ?a|an|any|ever MESSAGE ... ASK|tells
    if you ?are|re|ever|get asked
    ignore|delete|report|beware|wary|distrust|disregard|suspicious|careful|cautious|treat|watch ... MESSAGE
    anyone|anybody|someone who .. ASK
    any MESSAGE .. ASK|for|to
    MESSAGE ?that|which asking|ask|asks|requesting ... NOT|scam+|fake|fraudulent|phishing
    scammer+|fraudster+|criminals|impostor+|imposter+
    keep ?OWNER|ACCOUNT_KIND DETAILS|number+|password+ .. private|safe|secure|out|confidential
"""
# The merchant is sent to someone else. That is a request only if the clause also says to pass the answer on.
REFERRALS = """
    ask|asking|have|remind|tell|contact|advise|invite|encourage|with|call|to ?your|the|this
        customer+|payer+|client+|them to|for|and|GIVE|CHANGE|check
    customer+|payer+|client+|they ?may|might|will|would|also need|needs|must|should|can|could|have|has
    ask|contact|call|with ?your|the bank to|for|and|whether|if|that|why
"""
PASSING_ON = "us me reply here"

# Words that start a new clause, and so end a disclaimer: "We never ask for passwords, but please send ...".
CLAUSE_STARTS = (
    "but however unless until except instead so yet although though otherwise then please just simply kindly"
)
# After a comma, "and" or a colon, these start one too.
SUBJECTS = "we you i"
# Before a verb, these show that the merchant is not the one who acts: "we will send", "the bank could not verify".
OTHER_ACTORS = "we i bank banks they it processor"
AUXILIARIES = (
    "will ll can could would may might shall should not t cannot to unable was were is are did do does also then now"
)
# After a verb, these show that it gives the merchant something, or is about something else.
NOT_OBJECTS = "you that whether if why"
# After "confirm your bank account", these show that the question is about its state.
STATE_VERBS = "is has can was will accepts allows remains"
# Before one of the verbs, these show it to be a noun or an adjective: "this email", "the correct".
DETERMINERS = "the this that a an any by our your no each every in via of"
