"""The classes of words that phrases are built from. `phrases.py` explains the notation."""

CLASSES = {
    # Words that most letters hold. A phrase is looked up by its slot with the fewest of them.
    "EVERYDAY": """
        the a an of to in on by for with and or is are was were be been has have had will can not no we our us you your
        it this that as at any more when while know again back under about s payment payments bank account review
        deposit returned return customer email reply questions write complete clear taking keep usual routine status
        current dashboard shows working team ach delayed send funds number
    """,
    "NOT": "not t never no cannot nor neither",
    "BE": "is are was were be been being s has have had",
    "PAYER": """
        payer+ payor+ customer+ buyer+ client+ sender+ cardholder+ holder+ accountholder+ purchaser+ person individual
        owner+ counterparty originator they he she their his her
    """,
    "PAYMENT": """
        payment+ transaction+ charge charges transfer transfers debit debits deposit deposits payout+ order orders sale
        sales purchase purchases refunds funds money amount amounts activity volume volumes
    """,
    "WE": "we our us team analyst+ reviewer+ processor compliance system systems staff",
    "THINK": "think thinks thought believe+ feel feels felt fear+ worry+ doubt+ conclude+ unconvinced",
    "SEEM": "look looks looked seem+ appear+ resemble+ smell+ feel feels felt",
    "ODD": """
        unusual unusually abnormal abnormally atypical irregular odd oddly strange weird erratic uncharacteristic
        excessive inconsistent
    """,
    "MANY": "many multiple several repeated numerous dozens frequent rapid successive consecutive string series burst",
    "MACHINE": """
        model models algorithm+ engine system systems rule rules filter filters control controls monitoring tool tools
        software ai detector+ vendor
    """,
    "TRIP": "trip+ trigger+ fire+ hit hits breach+ violate+ caught catch catches detect+ spotted",
    "LIMIT": "threshold+ limit limits cutoff tolerance baseline norm average ceiling",
    "TRACE": "ip device+ browser+ location+ geography country countries fingerprint+ timezone",
    "BAD": "terminated banned barred blocked bad prohibited restricted offboarded delisted",
    "HOLD": "held hold holds holding paused pause reviewed review reviews reviewing declined stopped delayed selected",
    "WHY": """
        size large amount new first pattern+ history activity volume industry category location address name device
        identity behavior similar unusual concern+ returns disputes chargebacks age profile match+ type nature
    """,
    "PAST": "earlier previous prior past other repeated several multiple many frequent",
    "COUNT": "two three four five six seven eight nine ten twelve twenty 2 3 4 5 6 7 8 9 10 11 12 15 20",
    "LINKED": "link+ tie+ connect+ associate+ relate+ affiliate+ match+ share+ overlap+ trace+",
    "IDENTITY": "identity identities id ownership background credit address",
    "PAPERS": "invoice+ document+ statement+ receipt+ signature+ paperwork id license contract+ records",
    "MESSAGE": "email+ message+ text+ call+ caller+ link+ letter+ request+ sms attachment+ website+ anyone someone",
    "ASK": "ask+ request+ require+ need+ want+ solicit+ demand+",
    "GIVE": """
        send sending resend provide providing give giving share sharing supply submit submitting resubmit enter
        entering reenter input type key paste write text email mail fax forward upload uploading attach attaching
        enclose include including confirm confirming reconfirm verify verifying reverify validate tell read fill
        furnish disclose reveal list state put drop shoot pass hand leave bring scan photograph snap dictate message
        jot specify
    """,
    "CHANGE": """
        update updating change changing switch switching replace replacing add adding link linking relink connect
        connecting reconnect correct correcting fix edit amend modify revise refresh register swap nominate designate
        choose select pick set reset remove
    """,
    "OWNER": """
        your the a an their its his her us me s new updated current correct full complete valid different another other
        alternate alternative replacement second working active business company preferred primary own up out over of
        customer payer receiving right latest backup fresh existing linked open
    """,
    "ACCOUNT_KIND": "bank banking checking savings deposit payout settlement funding receiving destination ach",
    "OTHER": "new different another other alternate alternative replacement second backup",
    "DETAILS": "detail details information info credentials coordinates particulars instructions data",
}  # fmt: skip
