"""How people say why a payment was doubted, or that a doubt was lifted. `phrases.py` explains the notation."""

REASONING = """
    # Crimes, and those who commit them
    launder+|launderer+|smurfing|structuring|mule+|bustout|kiting|embezzle+|embezzlement|terrorist+|terrorism
    criminal+|crime+|illegal|illegally|illicit|unlawful|wrongdoing|misconduct|trafficking|bribery|extortion|ponzi
    stolen|stole|theft|forged|forgery|counterfeit|falsified|fabricated|doctored|photoshopped|tamper+|fictitious|sham
    collusion|collude+|collusive|takeover|hijack+|hacked|compromised|impersonation|evasion|evade+|circumvent+|layering
    abuse|abusive|abusing|misuse|misrepresent+|deceptive|dishonest|lying|lied|arrest+|indicted|convicted|bogus|phony
    fake|faked|synthetic|spoofed|scheme|defraud+|antifraud
    bust|busting out
    foul play
    gambling|narcotics|contraband|swindle+|phished|grift+|racket|cartel|skimming|skimmed|insider|felony|fugitive
    dirty|tainted money|funds
    inside job
    hallmark+|telltale|typology
    registered|issued to .. else|another|different
    court order+
    government agency|agencies|inquiry|request
    internal note+|only|use|memo
    NOT ?to tell|inform|alert|disclose|mention|reveal|share .. merchant
    rule+ out
    bad actor+|faith
    shell|front company|companies|business|entity|corporation
    a front for
    card|account testing|tester+|cracking|enumeration
    testing|test ?OWNER cards|accounts
    self funding|funded|dealing|payment+|financing|pay
    pay+|paid yourself|yourselves|themselves|himself|herself|itself
    round trip|tripping
    cash advance+
    taken over by
    account ?BE|may|might|likely|recently taken over
    PAYMENT .. structured
    split|broken|structured|kept|sized ... avoid|under|below|dodge .. LIMIT|reporting|detection|review
    avoid+|dodge+|escape+|skirt+|bypass+ .. detection|reporting|scrutiny|threshold+|controls

    # Compliance, lists and the authorities
    aml|bsa|kyc|kyb|cdd|edd|ofac|sdn|fincen|sar|sars|ctr|pep|tmf|cft|fiu|ato|fbi|dea|interpol|chexsystems|lexisnexis
    sanction+|embargo+|watchlist+|blacklist+|blocklist+|denylist+|greylist+|graylist+|hotlist+|subpoena+
    watch|black|block|deny|grey|gray|hot|match|negative|screening|government|restricted|banned|internal
        list|lists|listed
    LINKED|hit|appear+|name|found|is|are .. on|against|in|to .. government|federal|treasury|negative|industry ..
        list|database
    specially designated
    terminated merchant+
    denied|blocked|restricted|prohibited party|parties|person+|country|countries|jurisdiction+|industry|category|goods
    politically exposed
    adverse|negative media|news|press
    due diligence
    know your customer|business
    law enforcement
    police|authorities|regulators|investigator+
    currency transaction report+
    reporting LIMIT|requirement+
    bank secrecy
    patriot act
    tip+ off
    early warning
    compliance|underwriting|underwriter+|analyst+
    trust ?and safety
    loss prevention
    security|investigations|integrity team|department|unit|concern+|hold|alert+|reasons
    under|criminal|internal|open|ongoing|active|formal|federal investigation
    investigate+|investigation ?of|into|the|your|this PAYER|you|business|merchant
    being investigated

    # Scores, models and rules
    risk|risks|risky|riskier|riskiest|riskiness|derisk+
    score|scores|scored|scoring|scorecard|velocity|anomaly|anomalies|anomalous|outlier+|heuristic+|percentile
    flag+|unflagged|screening|screened|algorithm+|surveillance|scrutiny|scrutinize+|radar
    machine learning
    false positive+|alarm
    our|internal|automated|automatic|processor ?s|own|internal|automated
        model|models|engine|filter+|monitoring|rule+|controls
    MACHINE .. TRIP|rated|ranked|marked|identified|predict+|singled|picked|stopped|blocked|held|alerted|noticed
    TRIP .. MACHINE|LIMIT|alert+|alarm+|check|checks|warning+|review|hold|signal+
    set|sets off .. alert+|alarm+|MACHINE|check|checks|warning+
    raise+|generate+ .. alert+|alarm+|concern+|doubt+|questions|eyebrows|warning+
    exceed+|above|over|cross+|beyond|under|below|past|outside .. threshold+|tolerance|baseline|cutoff|appetite
    internal|review|alert|hold|exposure threshold+|trigger+|criteria|limit+
    threshold+ for .. review+|hold+
    transaction|enhanced|heightened|extra|closer|additional|increased|ongoing monitoring
    monitor+|watch+ ?the|your|this account|business|PAYER|activity|volume|you
    being|under|closely monitored|watched|watch|observation
    keep+ .. eye on
    warning|trust|device|behavioral|behavioural sign|signs|signal+|indicator+|rating|analysis
    rated|ranked|classified|categorized|deemed|judged|tagged|marked .. high|low|medium|elevated|unsafe|safe|dangerous
    likelihood|probability|chance|odds .. loss|default|dispute+|chargeback+|return|fraud
    credit|loss|financial|our exposure

    # Suspicion, held or lifted
    suspicion+|suspect|suspects|suspected|suspiciously|questionable|dubious|shady|sketchy|fishy|dodgy|untrustworthy
    legitimacy|illegitimate|legitimate|legit|genuine|irregularity|irregularities|exonerate+|innocent|benign|implausible
    cleared ?you|the|your|PAYER|business of
    nothing|anything|something .. improper|untoward|amiss|ODD|concerning|alarming
    no|any evidence|sign|signs|indication+ of
    WE ?BE|some|serious|no|still|longer|any|now concerned|concerns|worried|doubts|doubt|reservations|uneasy|
        uncomfortable|skeptical
    concern|concerns|concerned|doubts ?BE about|over|that|regarding .. PAYER|PAYMENT|business|IDENTITY|source
    WE ?BE|do|does|NOT|also|now|still THINK ... PAYER|business|merchant|someone .. may|might|NOT|using|trying|behind
    NOT ?fully|really trust|trusted .. PAYER|PAYMENT|business
    NOT .. who .. claim+|say|says|said
    claim+|pretend+ to be .. else
    pretend+|posing|posed to|as ... PAYER
    someone else s .. account|card|identity|name
    NOT .. real|actual|true|rightful PAYER|business|sale|company|PAYMENT
    PAYMENT|PAYER|PAPERS|something|it|this ?BE|all|also|just|a|bit SEEM ?a|bit|very|to|be|too|little
        ODD|off|staged|inflated
    PAPERS .. SEEM ?to|be|have|been altered|edited|manipulated|inflated|backdated|invented|copied
    PAPERS ?BE|may|might|SEEM|to altered|edited|manipulated|inflated|backdated|invented
    NOT add up
    too good to be
    source of ?the|these|those funds|wealth|money

    # Patterns of activity
    ODD .. PAYMENT|pattern+|behavior|behaviour|large|high|size+|number|login+|TRACE|spike|returns|timing|hour+|frequency
    PAYMENT|pattern+|behavior|behaviour|size|timing ... ODD
    out of pattern|character|profile|line
    out of the ordinary|norm
    outside|match+|fit|fits|unlike|deviate+|differ+|inconsistent|consistent ..
        usual|normal|typical|expected|stated|historical ..
        pattern+|range|behavior|activity|volume|profile|business|size|sales
    larger|higher|bigger|greater|more|above|times|double|triple|exceed+ ?than|your|the|their|its|is
        usual|normal|typical|average|expected .. PAYMENT|ticket|size|for
    larger|higher|bigger|greater than ?your|the|their|is|we|you
        usual|normal|typical|average|expected|usually|normally|typically
    pattern+ .. PAYMENT|returns|disputes|SEEM|suggest+|match+|consistent|indicate+|typical
    PAYMENT|known|same|spending|return|this|a pattern+
    spike+|surge+ .. PAYMENT|returns|disputes|chargebacks|processing
    PAYMENT|returns|disputes|chargebacks .. spike+|surge+|jumped|doubled|tripled|skyrocketed
    sudden|sharp|rapid|unexplained|unexpected increase|jump|rise|change|growth|burst|shift
    ticket size+
    average|large|high ticket
    thin|limited|short|little|no|insufficient|poor|bad|negative|spotty .. history|file|reputation
    history|record of .. returns|returned|disputes|chargebacks|bounced|charging|disputing|unauthorized|losses|failed|
        reversals
    chargeback|dispute|return|refund|unauthorized|decline rate|rates|ratio+|history
    too many .. returns|disputes|chargebacks|refunds|attempts|PAYMENT|cards|accounts
    MANY ?failed|declined|small|payment|login|of attempts|tries|declines|logins|cards|identities|names|chargebacks
    tried|used|attempted|cycled ?through MANY|two|three|four|five|six .. cards|accounts
    quick|rapid succession|fire
    round dollar|number|amounts|figure+|sums
    account|business|email|domain ?BE|only|just|very|too|brand|was newly|new|recently|opened|created ..
        ago|before|earlier|opened|created|yesterday
    account|business|merchant ?BE too|brand|very new
    account|business|domain ... day|days|week|weeks|month|months|hours old
    repeat offender+

    # Devices, places and links to others
    geolocation|geolocate+|geoip|vpn|proxy|tor|emulator|botnet|bot|bots|fingerprint+|burner|anonymize+|anonymizer
    darknet
    ip|ips
    dark web
    impossible travel
    disposable|throwaway|temporary email|phone|address
    mismatch+|avs
    same|shared|new|unknown|unrecognized|unfamiliar|different|foreign|one|single|another device+|browser+|computer
    PAYER ?s device+|browser+|location
    device+|browser+ .. LINKED|seen|used|reputation|id
    TRACE|address|zip|signature|selfie|photo ... NOT ?seem|appear|to match+|line|agree
    NOT match+ .. id|identity|TRACE|profile|selfie|license|website|history
    came|come+|made|originate+|sent|logged|signed|submitted|placed|initiated .. from .. overseas|abroad|offshore|country
    miles from|away .. billing|address|home
    LINKED ... BAD|previously .. account+|merchant+|business+|PAYER|party|parties
    LINKED ... account+|merchant+|business+ .. we|that|previously .. closed|BAD|shut
    PAYER ... share+|same .. address|phone|surname|device|name .. you|your|yours|owner|merchant
    PAYER ?BE|may|might|SEEM|to related|connected|linked|affiliated to|with you|your|other|another
    fail+|flunked .. IDENTITY|verification|security .. check+|verification|test+|review
    fail+ ?our|the|an|their|its IDENTITY|verification|authentication
    NOT|unable .. verify|confirm|establish|validate .. identity|who|ownership|PAYER
    identity|ownership ... NOT .. verified|confirmed|established|validated|match+|check
    identity|background|verification check+ .. fail+|inconclusive
    possible|potential|partial|likely|name|fuzzy|confirmed match|hit

    # What we believe or found out, whatever it is
    WE ?BE|do|does|NOT|also|now|still|longer THINK|noticed|detected|observed|discovered|uncovered|spotted ...
        PAYER|someone|somebody|pattern+|activity|wrong|belong+|IDENTITY
    reason|reasons|grounds|cause to|for THINK|concern|alarm
    review|check|checks|investigation|analysis|search|research found|showed|revealed|uncovered|indicated|suggest+|turned
    WE|bank|partner|network|sponsor ?BE|some|serious|still|raised|expressed concerns|doubts|reservations|misgivings
    nothing|anything|something|NOT .. wrong|off|right with|about .. PAYER
    something ?BE|SEEM|NOT|did|does|quite off|right
    NOT SEEM|sit right
    stand+|stood|stuck out
    caught|drew|draw+|attract+|get+|got|receive+ ?our|extra|special|closer|more|the attention|eye
    who .. say|says|said|claim+ .. are|is|be
    NOT ?SEEM|to belong+ to
    belong+ to .. else|another|different|deceased|dead
    PAYER|business ?BE|may|might|SEEM|to|NOT real|trustworthy|honest|reputable|credible|exist
    PAYER|business ... NOT .. identified|traced|authenticated|verified
    PAPERS ?BE|may|might SEEM to .. created|made|written|changed|copied|generated|reused
    without ?the|their|his|her|PAYER|s knowledge

    # The payer's past, and the payer's dealings with others
    PAYER|account|card|business ... other|unrelated|several|multiple|different|many
        merchants|businesses|sellers|platforms
    PAYER|account|card|business ... banned|barred|offboarded|delisted|expelled|blocklisted
    PAYER ... PAST disputes|chargebacks|returns|incidents|losses|problems|complaints|claims|cases|violations
    PAYER ... disputed|bounced|reversed|charged|defaulted ... before|previously|past|elsewhere|repeatedly|often|times
    PAYER|PAYMENT|accounts ... several|multiple|many|unrelated|other ... same address|device|phone|card|email|name
    several|multiple|many|unrelated .. PAYER|accounts .. same|share+
    known to|for us|disputing|disputes|chargebacks|bouncing
    PAYER ... logged|signed|connected|connecting|logging|signing|operating ?in|on from|outside|through
    PAYER ?BE located|based
    data center+|centre+
    country|countries|region+|jurisdiction+ ?that|which|where we
    first time PAYER
    prepaid|virtual|gift|anonymous card+|account+|number+
    masked|hidden|hide+|hid|conceal+|disguise+|obscure+ ?their|his|her|the|its|true|real TRACE|connection|identity
    PAYER .. and .. you|your|owner .. share+|same|related|know
    email|domain|website|phone|profile|business|company ... created|registered|formed|incorporated ..
        yesterday|ago|recently|day|days|hours|week|month
    COUNT|MANY ?failed|declined|separate|small|identical attempts|tries|PAYMENT|logins|cards ... in|within|inside ..
        minute+|seconds|hour+|row
    just|slightly|right under|below|beneath

    # Details that disagree
    billing|shipping|delivery ... differ+|different|apart|NOT
    name|names ... NOT ?seem|appear|to match+ ... invoice|PAYER|card|order|application|records|business|contract
    name|names|addresses|TRACE ... differ+|conflict+|disagree+
    discrepancy|discrepancies|inconsistency|inconsistencies
    larger|higher|bigger|greater|above|unlike|different|times ... normally|usually|typically|ever|average|typical

    # What sets off a review, and what we may do next
    HOLD ... because|since|due|owing|based|given ... WHY
    hold|review|delay ?BE caused|prompted|triggered|set
    automatically held|hold+|reviewed|paused|declined|stopped|blocked
    HOLD automatically
    PAYMENT|anything over|above|exceeding|larger ... HOLD
    HOLD ?all|any|every PAYMENT|anything over|above|exceeding|larger
    automated|internal|security|safety check|checks|test|tests
    NOT pass|clear|meet our .. check|checks|criteria|standards|test|tests|verification
    alert+|alarm+ ?BE raised|triggered|generated|fired|opened|went
    merchant|business category|type ... attention|HOLD|prohibited|restricted
    mcc|regulator
    report+|refer+|escalate+|disclose+ ... to .. government|agency|irs|ftc|treasury|legal|security|network+|nacha
    file+|filing .. report .. with|about|on .. government|agency|PAYER|you
    consider+|weigh+|planning|plan|deciding|whether ?to|on closing|terminate+|offboard+|suspend+|restrict+|close
        ?your|the
        account|relationship
    offboard+|offboarding
    rolling reserve
    enhanced|heightened|secondary|elevated|escalated review+|check+|verification
    escalate+ ?the|your|this|it|PAYMENT|account for|to .. review|investigation+
    industry|category|vertical|sector .. sensitive|prohibited|restricted
    tip|tips|report|complaint+|warning|referral from .. processor|bank|network|agency|partner|another
    required|obliged|obligated|have to report
    HOLD|sampled ... because|since|as you|your ?BE|a|business|account new
    HOLD ... in case you|your|PAYER
    out of business
    insolvent|insolvency
    someone|somebody ?BE|may|might|could|else using ?your|the|this business|account|identity|name
    growth|volume|activity|PAYMENT|pattern ... hard|difficult|impossible to explain
    many|several|series|multiple ?of small|smaller
    news|media|web|records|background search+
    unconvincing|unverifiable|alias|aliases
    data breach+
    signature+ ... differ+|different
    products|goods|services|items|industry ... prohibited|restricted|forbidden|unsupported
    products|goods|services|items|industry ... NOT allow+|permit+|support+
    WE|reviewer|bank .. NOT satisfied|convinced|comfortable|persuaded
    NOT really|actually|truly|genuinely signed|provided|delivered|done|made|exist+|sold|performed
    process+ ?PAYMENT for|on .. another|other|else|behalf|third
    returns|disputes|chargebacks|refunds .. exceed+|above|approaching
    fail+ .. authentication|captcha|challenge
"""

# Each of these is innocent alone. Words of two different groups in one sentence are reasoning.
HINTS = (
    # belief
    """think thinks thought believe+ seem+ appears apparently likely unlikely probably possibly suggest+ indicate+
    indicative evidence chance satisfied convinced unfounded plausible resemble+ typical consistent""",
    # detection
    """detect+ noticed observed discovered identified spotted saw analysis signal+ alert+ automated algorithmic tool
    vendor reviewer+ assigned vetted vetting monitor+ investigation internal internally""",
    # a grade
    "rated rating ranked ranking confidence tier grade graded level ratio+ exceed+ classified",
    "poor poorly bad badly high higher highest elevated low weak negative clean",
    # links to others
    "unrelated linked tied connected associated connection+ elsewhere network ring relative+ cluster several",
    # the past
    "previously prior earlier past history repeatedly repeated frequent frequently",
    "disputes chargebacks complaints losses bounced defaults incidents failure failures refunds declines",
    # surprise
    """odd strange unusual unexpected unexplained sudden suddenly overnight rapid rapidly excessive unverified burst
    spike+ jump+ flurry dormant""",
    # place and device
    "device+ browser login+ location+ overseas abroad foreign offshore country countries hosting server address",
    "behavior behaviour activity volume pattern+ profile frequency attempts",
    "identity stranger someone somebody unknown anonymous registered",
    "concern concerns concerning worry worried worrying doubt+ caution cautious precaution exposure",
)

# What a letter says of the payer is a short list. A sentence that opens "The payer ..." with none of it is reasoning.
PAYER_SUBJECTS = "payer payor buyer cardholder sender purchaser originator customer"
SAID_OF_PAYERS = """
    authorize+ authorise+ authorization unauthorized revoke+ stop+ close+ frozen funds balance refund+ return+ decline+
    reject+ refuse+ cancel+ told tell+ said say+ ask+ contact+ notify+ call+ pay+ paid payment owe+ charge+ debit+
    credit+ invoice+ receipt+ order+ sign+ agree+ book+ request+ receive+ reverse+ dispute+ enter+ mistyped ending ends
    happy pleased satisfied unhappy work job service+ visit appointment bought purchase+ chose moved left wrote reply+
    number can will should must need+ again back not t
"""

# Reasoning too, unless the sentence only warns the merchant about false messages.
ALARM_WORDS = """
    fraud|frauds|fraudulent|fraudulently|fraudster+|suspicious|scam+|scammer+|phishing|impersonate+|impostor+|imposter+
"""
# What shows a sentence to be such a warning.
WARNINGS = """
    NOT ... ASK|GIVE|click ... DETAILS|password+|number+|pin|account
    suspicious|fraudulent|scam|phishing|fake|spoofed MESSAGE
    MESSAGE ... ASK|claim+|SEEM|pretend+
    MESSAGE ... scam|phishing|fraudulent|suspicious
    beware|wary|careful|alert|watch|aware|guard ... scam+|scammer+|phishing|fraudster+|impostor+|imposter+
    scammer+|fraudster+|impostor+|imposter+|criminals ... ASK|pose|pretend|impersonate|send|try|call
    protect+ ?you|yourself|your|business from|against fraud|scams|phishing
"""
# Words of REASONING that such a warning may use as well.
WARNING_WORDS = "fake spoofed criminals genuine legitimate suspect"
# A sentence with one of these is about the case at hand, whatever else it says.
CASE_WORDS = """
    payer+ customer+ buyer+ transaction+ activity held hold holding review+ delayed paused flagged declined debit
    deposit payment
"""

# Everyday uses of the words above.
HARMLESS = """
    at risk of .. late|delay+|missing|fee+|being
    no risk to
    risk free
    flag|flagging it|this|that|them|anything to|for|with us|your
    in compliance with
    lost or stolen
    security reasons , ... never|NOT
    NOT ?a|an|at|all unusual
    unusual for .. bank+
    credit score .. NOT affected
    NOT affect+|impact+|change ?your credit score
    trigger+ .. fee
    you ?ever THINK|suspect ... mistake|error|wrong
    you ?have|any|further|other|questions|or|are concern|concerns|concerned|doubts ... PAYER|PAYMENT|business
    any ?other|further|questions|or concerns ... PAYER|PAYMENT|business
    you|your .. notice+|see|spot .. anything|something .. ODD
    we ?BE THINK|noticed ... PAYER ... closed|mistake|error|typo|mistyped
"""
# A business may be called anything: "Red Flag Towing", "Velocity Auto". Capitalised among other capitalised words,
# one of these is taken for part of a name, unless a word of OFFICE_WORDS is beside it.
NAME_WORDS = """
    flag flags velocity score risk radar mule proxy tor bot bots pep dea ato sar synthetic genuine scheme screening
    screened surveillance monitoring compliance police fingerprint fingerprinting shady fishy burner ip legit outlier
    anomaly algorithm crime innocent pattern patterns spike surge watch engine filter filters controls analyst
"""
OFFICE_WORDS = """
    team teams department desk unit ops operations review score scores level rating check checks rule rules alert
    analyst officer engine model high low medium elevated our hold queue address financial reason stripe note notes
"""
