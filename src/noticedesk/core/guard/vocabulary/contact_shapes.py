"""What links, email addresses and phone numbers look like, plainly written or disguised."""

from noticedesk.core.guard.findings import Rule
from noticedesk.core.guard.patterns import Detector, Pattern

# Any ending makes a domain. These few make one even when it is spelled out or split by spaces.
_ENDING = r"(?i: com|net|org|edu|gov|io|biz|info|example|test|invalid|xyz|ly|dev|uk )"
_DOT = r"(?: [ ]{0,2} [\[({<] [ ]? (?: (?i:dot) | \. ) [ ]? [\])}>] [ ]{0,2} )"
_AT = r"(?: [ ]{0,2} [\[({<] [ ]? (?: (?i:at) | @ ) [ ]? [\])}>] [ ]{0,2} )"
_PLAIN_WORDS = r"\w++ [,.]? [ \n]++ (?! [ \n]?@ )"
_WRAPPED = (".\ncom", ".\nnet", ".\norg", ".\nio", ".\nexam")
_REST_OF_LINK = r"""[^\s<>"()\[\]\x00]*+"""

EMAIL = Detector(
    Pattern(
        r"""
        (?<![\w.%+-]) (?: [\w.%+-]++ (?: '[\w.%+-]++ )? )? @ [\w\[] [\w.@%-]*+   # also a handle, or a host with no dot
      | (?<![\w.%+-]) [\w.%+-]++ [ \n]{0,2} @ [ \n]{1,2} [\w-]++ [ ]? \. [ ]? [a-zA-Z] [\w.-]++
    """,
        skip=_PLAIN_WORDS,
    ),
    rule=Rule.EMAIL_ADDRESS,
    cues=("@",),
    hits=("dana@mailbox.example", "returns@localhost", "@dana_pays", "dana @ mailbox.example"),
    misses=("3 items @ $4.00", "Hair @ Home"),
)

LINK = Detector(
    Pattern(
        rf"""
        (?<![\w+.@-]) [a-zA-Z] [\w+.-]*+ :// {_REST_OF_LINK}
      | (?<![\w-]) (?<![\w-]\.) [\w-]++ (?: \. [\w-]++ )++
        (?: (?<= \. (?: \p{{Ll}}{{2,24}} | \p{{Lu}}{{2,24}} | \p{{Lo}}{{2,24}} | {_ENDING} | xn--[\w-]{{1,59}} )
                 (?: -[\w-]{{0,40}} )? )
          | (?<= \p{{L}}{{2}} ) (?= / ) )                     # "St.Louis" and "J.R." have no such ending
        (?<! \. (?i: pdf|csv|png|jpe?g|docx?|xlsx?|txt|llc|ltd|inc ) (?! / ) )
        (?: (?: [/?\#\\] | :[0-9] ) {_REST_OF_LINK} )?
      | (?<![\w/]) (?: go | wiki | intranet | localhost (?: :[0-9]++ )? ) / [a-z] {_REST_OF_LINK}   # hosts with no dot
      | \b localhost \b (?: :[0-9]++ )?
    """,
        skip=r"(?! localhost ) " + _PLAIN_WORDS,
    ),
    rule=Rule.LINK,
    cues=(".", "/", "localhost"),
    hits=("https://files.example.com/a", "tiny.example/Yhmi2", "QUICKREMIT.EXAMPLE", "Remit.Com", "go/risk-queue"),
    misses=("J.R. Tree Service", "L.L.C.", "9 a.m.", "St.Louis Roofing", "invoice.pdf", "$1.50", "and/or"),
)

DISGUISED = (
    Detector(
        Pattern(rf"""
            (?<![\w.+-]) [\w.+-]++
            (?: {_AT} [\w-]++ (?: (?: {_DOT} | \. | [ ](?i:dot)[ ] ) [\w-]++ ){{0,6}}
              | [ ] (?i:at) [ ] [\w-]++ (?: (?: {_DOT} | [ ](?i:dot)[ ] ) [\w-]++ ){{1,6}}
              | [ ] (?i:at) [ ] (?i: gmail|hotmail|yahoo|icloud|protonmail ) \b )
        """),
        rule=Rule.EMAIL_ADDRESS,
        cues=(
            "dot",
            "[",
            "(at",
            "( at",
            "(@",
            "{",
            "<",
            "at gmail",
            "at hotmail",
            "at yahoo",
            "at icloud",
            "at proton",
        ),
        hits=("billing [at] remit [dot] example", "dana(at)remit.example", "dana at remit dot com", "dana at gmail"),
        misses=("at noon on the dot", "look at [the guide]"),
    ),
    Detector(
        Pattern(rf"""
            (?<![\w-]) [\w-]++
            (?: (?: {_DOT} [\w-]++ ){{1,6}}
              | (?: [ ] (?i:dot) [ ] [\w-]++ ){{0,4}} [ ] (?i:dot) [ ] (?: {_ENDING} | co | us | app ) \b
              | (?: [ ] \. [ ]? | \. [ \n] (?= [a-z] ) ) {_ENDING} \b )
        """),
        rule=Rule.LINK,
        cues=("dot", ".]", ".)", ".}", " .", ". com ", ". com.", ". com/", ". net", ". org", ". exam", *_WRAPPED),
        hits=("remit[.]example", "remit dot com", "remit . example", "remit.\nexample"),
        misses=("Polka Dot Cleaning", "It is late. Net fees apply."),
    ),
)

PHONES = (
    Detector(
        Pattern(
            r"""
            (?<![\w+]) (?<![0-9][ .-]) (?: \+? 1 [ .-]? )?
            (?: \( [0-9]{3} \) [ .-]? | [0-9]{3} [ ./-] ) [0-9]{3} [ .-]? [0-9]{4} (?! [0-9] | [ .-][0-9]{3} )
          | \+ [0-9] (?: [ ().-]{0,2} [0-9] ){7,14}
          | (?<![\w-]) (?: 1 [ .-] )? (?: \( 8[0-8]{2} \) [ ]? | 8 (?:00|33|44|55|66|77|88) [.-] )  # spelled
            (?= [A-Za-z0-9-]{7} ) [A-Za-z0-9]{2,12} (?: - [A-Za-z0-9]{2,8} ){0,2}
        """,
            skip="[^0-9+(]++",
        ),
        rule=Rule.PHONE_NUMBER,
        cues=("999-", "999.9", "999)", "999/", "999 999", "+9"),
        hits=("(415) 555-0156", "646.555.0185", "+44 20 7946 0958", "1-800-PAY-FAST"),
        misses=("2-3 days", "360 Clean Co."),
    ),
    Detector(
        Pattern(r"\b (?i: ext | extension ) \.? [ ]? [0-9]{2,5} \b"),  # someone's direct line
        rule=Rule.PHONE_NUMBER,
        cues=("ext9", "ext 9", "ext.9", "ext. 9", "extension 9"),
        hits=("ext. 4471",),
        misses=("an extension of 10 days", "the next 10 days"),
    ),
)

# One step of the path below an allowed page. Anything else there could carry an id or lead elsewhere.
PLAIN_PATH = Pattern(r"""
    (?: (?<= articles/ ) [0-9]{1,12}+             # help centres number their articles
      | (?: [a-z]{1,20}+ | [A-Z][a-z]{1,20}+ | [A-Z]{1,5}+ | [rR][0-9]{2} | [0-9]{1,4}+ (?! [/_-][0-9]{3} ) )
        (?![A-Za-z0-9])
      | \. (?: html? | pdf | php | aspx? ) \b
      | [/_?&=\#+-]
    )*+
""")
