"""Each payment in a message is one item with its own values, whatever the layout."""

import json

import pytest
from builders import message

from noticedesk.core.notice import Zone
from noticedesk.core.reading.message import read


def items_of(text=None, **more):
    return read(message(text, **more)).items


def own(item, zone=Zone.BODY):
    return {cell.label: cell.text for cell in item.cells if cell.zone is zone}


def column(items, label):
    return [own(item).get(label) for item in items]


def said(cells, zone=Zone.BODY):
    return " ".join(cell.line for cell in cells if cell.zone is zone)


def faults(items):
    return [item.fault and item.fault.reason for item in items]


def html_table(*rows):
    return "<table>" + "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows) + "</table>"


def assert_parted(items, *payments):
    assert len(items) == len(payments)
    for item, values in zip(items, payments, strict=True):
        others = {value for payment in payments for value in payment} - set(values)
        assert [value for value in (*values, *others) if value in said(item.cells)] == list(values)


ONE, TWO = ("310.40", "0042", "R02"), ("1,250.00", "7718", "R01")
PAUSED = [["7", "Birch Co", "disputes"], ["8", "Marlow Co", "volume"]]
ODD = [
    ["Shop", "Worth", "Where to", "Why not"],
    ["Birch Co", "310.40", "x0042", "02"],
    ["Marlow", "99.10", "x7718", "01"],
]


@pytest.mark.parametrize(
    "body",
    [
        {"text": "See the file.", "csv": "\n".join(map(",".join, ODD))},
        {"text": "\n".join("".join(cell.ljust(12) for cell in row) for row in ODD)},
        {"text": "\n".join(map("|".join, ODD))},
        {"text": "\n".join(f"| {' | '.join(row)} |" for row in ODD)},
        {"html": html_table(*ODD)},
    ],
    ids=["csv", "fixed width", "bars", "framed", "html"],
)
def test_a_table_is_known_by_its_values_whatever_its_headings(body):
    assert [list(own(item).items()) for item in items_of(**body)] == [
        list(zip(ODD[0], row, strict=True)) for row in ODD[1:]
    ]


@pytest.mark.parametrize(
    "table",
    [
        "Merchant,Amount,Account,Code,Unnamed: 6\nBirch,310.40,x0042,R02,\nMarlow,99.10,x7718,R01,",
        "Merchant,Amount,Account,Code,2026\nBirch,310.40,x0042,R02,\nMarlow,99.10,x7718,R01,",
        "note|merchant|Amount|account|code|resent\n|Birch|310.40|x0042|R02|\n|Marlow|99.10|x7718|R01|",
        "Merchant,Account,Amount,Status,Code,Note\nBirch,x0042,310.40,paid\nMarlow,x7718,99.10,failed,R01,late",
        "Merchant,Amount,Account,Status,Why\nBirch,310.40,x0042,paid,\nMarlow,99.10,x7718,failed,account closed",
    ],
    ids=["unnamed", "year", "empty ends", "ends early", "paid and failed"],
)
def test_an_untidy_export_gives_each_row(table):
    items = items_of(table)
    assert (column(items, "Amount"), faults(items)) == (["310.40", "99.10"], [None, None])


def test_a_filler_in_the_other_directions_column_is_no_amount():
    rows = [["Name", "Account", "Debit", "Credit", "Code"], ["Birch", "x0042", "0.00", "310.40", "R02"]]
    items = items_of(html=html_table(*rows, ["Marlow", "x7718", "99.10", "-", "R01"]))
    assert (column(items, "Debit"), column(items, "Credit")) == (["", "99.10"], ["310.40", ""])


@pytest.mark.parametrize(
    "table",
    [
        """\
                ACCOUNT      ENTRY   RETURN
RECEIVER        NUMBER      AMOUNT   CODE
BIRCH & VALE    55120042    310.40   R02
MARLOW ROOFING  90217718     99.10   R01""",
        ",ACCOUNT,ENTRY,RETURN\nRECEIVER,NUMBER,AMOUNT,CODE\nBIRCH,55120042,310.40,R02\nMARLOW,90217718,99.10,R01",
    ],
    ids=["fixed width", "csv"],
)
def test_a_heading_on_two_lines_is_one_name(table):
    items = items_of(table)
    assert (column(items, "ENTRY AMOUNT"), column(items, "RETURN CODE")) == (["310.40", "99.10"], ["R02", "R01"])


@pytest.mark.parametrize(("note", "name"), [("Amounts are in cents.", "Amount"), ("Attached.", "Amt (2 implied dec)")])
def test_the_label_says_cents_where_the_report_does(note, name):
    items = items_of(note, csv=f"Merchant,{name},Account,Code\nBirch,31040,x0042,R02\nMarlow,9910,x7718,R01")
    assert column(items, f"{name} (cents)") == ["31040", "9910"]


HEAD = """\
FIRST COUNTY BANK        RETURN JOURNAL          PAGE {}

NO  RECEIVER          ACCOUNT        AMOUNT  RSN
    ON BEHALF OF      PURPOSE           FEE
-------------------------------------------------
"""
PAGED = f"""{HEAD.format(1)}\
01  DANA OKAFOR       55120042       310.40  R02
    BIRCH & VALE      INVOICE          4.00
    ACCOUNT CLOSED
02  MARLOW ROOFING    90217718     1,250.00  R01
                *** CONTINUED ***
{HEAD.format(2)}\
    MARLOW ROOFING    PAYOUT           4.00
03  ASH TUTORS        66010094        87.65  R03
    ASH TUTORS        FEES             4.00

TOTAL ITEMS 3     TOTAL AMOUNT 1,648.05
"""


def test_a_record_keeps_its_lines_even_over_the_turn_of_a_page():
    items = items_of(PAGED)
    assert column(items, "AMOUNT") == ["310.40", "1,250.00", "87.65"]
    assert column(items, "PURPOSE") == ["INVOICE", "PAYOUT", "FEES"]
    assert column(items, "") == ["ACCOUNT CLOSED", None, None]
    assert column(items, "Section") == [None] * 3


@pytest.mark.parametrize("margin", ["", "    "])
@pytest.mark.parametrize("label", ["REASON: ", "REASON "])
def test_a_labelled_continuation_line_is_a_cell_of_its_row(margin, label):
    items = items_of(f"""\
NAME            ACCOUNT       AMOUNT  TYPE
BIRCH & VALE    55120042      310.40  CR
{margin}{label}R02 ACCOUNT CLOSED
MARLOW ROOFING  90217718    1,250.00  DR
{margin}{label}R01 NO FUNDS""")
    assert column(items, "REASON") == ["R02 ACCOUNT CLOSED", "R01 NO FUNDS"]


NAMES = ["Name", "Account", "Amount", "Code"]
BIRCH, MARLOW, ASH = (
    ["Birch", "x0042", "310.40", "R02"],
    ["Marlow", "x7718", "1,250.00", "R01"],
    ["Ash", "x0094", "87.65", "R03"],
)


def spaced(*rows):
    return "\n".join("".join(cell.ljust(12) for cell in row) for row in rows)


@pytest.mark.parametrize(
    "layout",
    [
        lambda one, two: {"text": spaced(NAMES, [one], BIRCH, MARLOW, [two], ASH)},
        lambda one, two: {"text": spaced([one], NAMES, BIRCH, MARLOW, [""], [two], NAMES, ASH)},
        lambda one, two: {"html": html_table(NAMES, [one], BIRCH, MARLOW, [two], ASH)},
        lambda one, two: {"text": "\n".join(map(";".join, [NAMES, [one], BIRCH, MARLOW, [two], ASH]))},
        lambda one, two: {"text": f"{one}\n- {' '.join(BIRCH)}\n- {' '.join(MARLOW)}\n{two}\n- {' '.join(ASH)}"},
    ],
    ids=["among the rows", "over each table", "html", "delimited", "list"],
)
@pytest.mark.parametrize(
    ("label", "one", "two"), [("Section", "RETURNED CREDITS", "RETURNED DEBITS"), ("Company", "Acme", "Zenith")]
)
def test_a_heading_goes_to_the_rows_under_it_and_no_others(layout, label, one, two):
    prefix = "" if label == "Section" else f"{label}: "
    items = items_of(**layout(prefix + one, prefix + two))
    assert column(items, label) == [one, one, two]
    assert one not in said(items[2].all_cells)


def block(name, amount, account, code):
    return f"Shop: {name}\nWorth: ${amount}\nWhere to: x{account}\nWhy not: {code}"


@pytest.mark.parametrize(
    "body",
    [
        {"text": f"Date: today\n\n{block('Birch', *ONE)}\n\n{block('Marlow', *TWO)}\n\nQuestions: call us"},
        {"text": f"Birch\n{block('B', *ONE)}\n\nMarlow\n{block('M', *TWO)}"},
        {"text": json.dumps([dict(zip(("sum", "mask", "why"), values, strict=True)) for values in (ONE, TWO)])},
        {"text": "Returned:\n- Birch, $310.40, account ending 0042, R02\n- Marlow, $1,250.00, ending 7718, R01"},
        {"text": "1) Birch\n   $310.40 to x0042\n   Came back R02\n2) Marlow\n   $1,250.00 to x7718\n   Came back R01"},
        {"html": "<p>Returned:</p><ul><li>Birch $310.40 x0042 R02</li><li>Marlow $1,250.00 x7718 R01</li></ul>"},
        {"text": "Birch and Vale Plumbing / $310.40 / x0042 / R02\nMarlow Roofing and Sons / $1,250.00 / x7718 / R01"},
        {
            "text": "01 NAME Birch   ACCT 55120042\n   AMT 310.40   RSN R02\n"
            "02 NAME Marlow   ACCT 90217718\n   AMT 1,250.00   RSN R01"
        },
        {
            "text": "A payout of $310.40 to x0042 came back R02. "
            "Separately, a debit bounced. It was $1,250.00, x7718, R01."
        },
        {"text": "Two came back: $310.40 to Birch (x0042, R02) and $1,250.00 to Marlow (x7718, R01)."},
        {
            "text": "Birch's payout came back R02. It was $310.40, to x0042.\n\n"
            "Marlow's came back R01. It was $1,250.00, to x7718."
        },
        {"text": f"{block('Birch', *ONE)}\n\nA payout of $1,250.00 to the account ending 7718 also came back R01."},
    ],
    ids=[
        "blocks",
        "titled blocks",
        "json",
        "bullets",
        "numbers",
        "html list",
        "lines",
        "capitals",
        "sentences",
        "clauses",
        "paragraphs",
        "beside fields",
    ],
)
def test_payments_without_a_table_each_get_their_own_values(body):
    items = items_of(**body)
    assert_parted(items, ONE, TWO)
    assert faults(items) == [None, None]


@pytest.mark.parametrize(
    "html",
    [
        html_table(*zip(NAMES, BIRCH, MARLOW, strict=True)),
        html_table([*NAMES[:3], "Type"], [*BIRCH[:3], "CR"], ["Reason: R02"], [*MARLOW[:3], "DR"], ["Reason: R01"]),
        html_table(NAMES, BIRCH, MARLOW[1:]).replace("<td>Birch", "<td rowspan=2>Birch"),
    ],
    ids=["a payment in each column", "a line under each row", "a cell over two rows"],
)
def test_an_html_table_need_not_be_a_plain_grid(html):
    items = items_of(html=html)
    assert_parted(items, ONE, TWO)
    assert (column(items, "Amount"), faults(items)) == (["310.40", "1,250.00"], [None, None])


def test_a_heading_between_cards_goes_to_the_cards_below_it():
    one, two = (block("Birch", *values).replace("\n", "<br>") for values in (ONE, TWO))
    items = items_of(html=f"<h3>Payouts</h3>{one}<br>{one.replace('0042', '0043')}<h3>Refunds</h3>{two}")
    assert column(items, "Section") == ["Payouts", "Payouts", "Refunds"]


def test_rows_with_no_heading_are_each_held():
    assert faults(items_of("Birch|310.40|0042|R02\nMarlow|1250.00|7718|R01")) == ["unsure", "unsure"]


def test_a_blocks_title_is_its_own():
    assert_parted(items_of(f"Birch\n{block('B', *ONE)}\n\nMarlow\n{block('M', *TWO)}"), ["Birch"], ["Marlow"])


def test_a_pause_in_a_list_is_an_item_though_it_has_no_amount():
    items = items_of("- Payouts for Ash Tutors are paused.\n- A $310.40 payout to Birch Vale, x0042, came back R02.")
    assert_parted(items, ["Ash Tutors"], ONE)


def test_what_is_said_of_both_payments_is_in_each():
    items = items_of("Two debits came back, both R01. One was $310.40 from x0042. The other was $1,250.00 from x7718.")
    assert_parted(items, ("310.40", "0042", "R01"), ("1,250.00", "7718", "R01"))


@pytest.mark.parametrize(
    "text",
    [
        "Two payouts of $310.40 and $1,250.00 came back from x0042 and x7718, as R02 and R01.",
        "Two payouts of $310.40 and $1,250.00 came back R02.",
        "Two payouts came back. One got R02. That was $310.40, to x0042. One got R01. That was $1,250.00, to x7718.",
        "Both of the payments from x0042 were returned R01. They come to $1,560.40.",
    ],
)
def test_payments_that_cannot_be_parted_for_certain_are_each_held(text):
    assert faults(items_of(text)) == ["unsure", "unsure"]


@pytest.mark.parametrize(
    "more",
    [
        "A $15.00 returned payout fee was taken from your account ending 9001.",
        "Correction: the payout that came back R02 was $301.40.",
        "Last week's payout of $88.00 to the account ending 7718 came back R01.",
        "Their payment of $88.00 from the account ending 7718 is unaffected, and was not returned.",
        "The balance is now $8,400.10, and the limit is $5,000.00.",
        "That makes 3 returns in the last 30 days.",
        "What happens now:\n- Payouts to Birch Vale are paused.\n- We charge a $15.00 fee.",
    ],
)
def test_a_fee_a_correction_or_background_is_no_second_payment(more):
    assert faults(items_of(f"A payout of $310.40 to Birch Vale, account ending 0042, came back R02.\n\n{more}")) == [
        None
    ]


@pytest.mark.parametrize(
    "more",
    ["Total items: 3", "Total returned: $1,648.05", "Three payouts came back today.", "Ash Tutors x0094 87.65 R03"],
)
def test_what_the_rows_do_not_account_for_is_a_case_of_its_own(more):
    assert faults(items_of(f"{more}\n\n{spaced(NAMES, BIRCH, MARLOW)}")) == [None, None, "unsure"]


@pytest.mark.parametrize(
    "more",
    [
        "Total items: 2\nTotal: $1,560.40",
        "Return fee: $4.00 each\nTotal: $1,568.40",
        "Total paid today: $90,000.00",
        "2 of 40 payouts failed.",
        "R03 = no account\nR04 = invalid number",
    ],
)
def test_what_the_rows_account_for_makes_no_case(more):
    assert faults(items_of(f"{more}\n\n{spaced(NAMES, BIRCH, MARLOW)}")) == [None, None]


def test_a_report_is_not_empty_while_its_total_says_otherwise():
    assert faults(items_of("Total items: 2", csv=",".join(NAMES))) == ["unsure", "unsure"]


def test_a_cover_note_that_counts_returns_in_an_unread_file_goes_to_a_person():
    assert faults(items_of("2 returns are attached.", csv="a,b,c,R01,d\ne,f,g,R02,h")) == ["unsure"]


@pytest.mark.parametrize(
    "legend",
    [
        "DEP = deposit to the merchant; FEE = debit of the merchant",
        "Types: DEP=deposit to the merchant  FEE=debit of the merchant",
        "Key:\nDEP - deposit to the merchant\nFEE - debit of the merchant",
        "Code | Meaning | Retry\nDEP | deposit to the merchant |\nFEE | debit of the merchant |",
    ],
)
def test_each_entry_of_a_legend_is_kept_aside_under_its_code(legend):
    aside = [
        (cell.label, cell.text)
        for cell in items_of(f"{spaced(NAMES, BIRCH, MARLOW)}\n\n{legend}")[0].context
        if cell.zone is Zone.ASIDE
    ]
    assert aside[-2:] == [("DEP", "deposit to the merchant"), ("FEE", "debit of the merchant")]


@pytest.mark.parametrize(
    "body",
    [
        {"text": "[x] Received > [>] In review > [ ] Approved > [ ] Released"},
        {"text": "✓ Received\n● In review\n○ Approved\n○ Released"},
        {"html": '<ol><li class="done">Received</li><li class="active">In review</li><li>Released</li></ol>'},
        {"html": html_table(["Received", "<b>In review</b>", "Released"])},
        {"text": "It is In review.\n\nPossible outcomes:\n- Released to the merchant\n- Declined and refunded"},
        {"text": "It is In review.\n\nReleased: the money goes out\nDeclined: the buyer is repaid"},
    ],
)
def test_a_step_or_outcome_that_has_not_come_is_aside(body):
    (item,) = items_of(**body)
    assert "In review" in said(item.cells)
    assert "Released" not in said(item.cells)
    assert "Released" in said(item.cells, Zone.ASIDE)


def test_a_sample_row_is_no_payment():
    (item,) = items_of("No returns today.\n\nSample row:\nACME LLC   X1234   100.00   R01")
    assert (item.fault.reason, "100.00" in said(item.cells)) == ("empty_report", False)


@pytest.mark.parametrize(
    ("text", "news"),
    [
        ("Recent returns\nA payout of $310.40 to x0042 came back R02.", "R02"),
        ("Return codes received\nA payout of $310.40 to x0042 came back R02.", "R02"),
        (
            "We are holding a payment of $310.40 to Birch and Vale while we look at it.\n\n"
            "Thanks,\nAl\n\nPlease send the signed invoice.",
            "invoice",
        ),
    ],
)
def test_news_under_an_unlucky_heading_or_after_a_sign_off_is_kept(text, news):
    assert news in said(items_of(text)[0].cells)


@pytest.mark.parametrize(
    "body",
    [
        {"text": "Shop      Birch Co\nWorth     $310.40\nWhere to  x0042"},
        {"text": "Shop\nBirch Co\nWorth\n$310.40\nWhere to\nx0042"},
        {"text": "Shop: Birch Co, Worth: $310.40, Where to: x0042"},
        {"html": html_table(["Shop", "Worth", "Where to"], ["Birch Co", "$310.40", "x0042"])},
        {"html": html_table(["Shop", "Birch Co", "Worth", "$310.40"], ["Where to", "x0042"])},
        {"html": "<div><p>Shop</p><p>Birch Co</p><p>Worth</p><p>$310.40</p><p>Where to</p><p>x0042</p></div>"},
    ],
    ids=["beside", "above", "on one line", "html above", "html beside", "html card"],
)
def test_an_unfamiliar_label_is_joined_to_its_value(body):
    (item,) = items_of(**body)
    assert own(item) == {"Shop": "Birch Co", "Worth": "$310.40", "Where to": "x0042"}


@pytest.mark.parametrize("second", [None, '"{}', '{}"'])
@pytest.mark.parametrize("at", [0, 2, 4])
def test_stray_quotes_swallow_no_row(at, second):
    rows = [[f"{name} Roofing", f"XXXX100{n}", f"10{n}.50", "R03", "see file"] for n, name in enumerate("ABCDE")]
    payments = [(row[0], row[2]) for row in rows]
    rows[1][at] = f'"{rows[1][at]}'
    rows[3][at] = (second or "{}").format(rows[3][at])
    report = "\n".join(map(",".join, [["Merchant", "Account", "Amount", "Return code", "Memo"], *rows]))
    assert_parted(items_of("Returns are attached.", csv=report), *payments)


def test_a_quoted_value_may_still_run_over_lines():
    report = 'Merchant,Account,Amount,Code,Memo\n"Alder\nRoofing",XXXX1000,10.50,R03,\nVale,XXXX1001,9.50,R02,"a,\nb"\n'
    assert column(items_of("Returns are attached.", csv=report), "Merchant") == ["Alder Roofing", "Vale"]


REGISTER = """\
RSN TC SEC EFF DT   ENTRY DESC INDIVIDUAL NAME     ACCOUNT NBR        AMOUNT
----------------------------------------------------------------------------
R02 21 CCD 12/02/26 MERCH DEP  BIRCH PLUMBING      43293990042        310.40 CR
R01 26 TEL 12/02/26 CUST PYMT  DANA OKAFOR         85129537718      1,250.00 DR
----------------------------------------------------------------------------
"""


@pytest.mark.parametrize(
    "total",
    [
        "ITEMS 00002    TOTAL DR     1,250.00    TOTAL CR     310.40",
        "ITEMS  2   CREDITS RETURNED   310.40   DEBITS  1,250.00",
    ],
)
def test_short_headings_one_space_apart_are_columns_and_a_total_line_is_no_row(total):
    items = items_of(REGISTER + total)
    assert (column(items, "RSN"), faults(items)) == (["R02", "R01"], [None, None])


@pytest.mark.parametrize(("heading", "zone"), [("Comment", Zone.BODY), ("Ann Lee wrote:", Zone.QUOTED)])
def test_a_quotation_is_the_news_only_under_a_heading_that_says_so(heading, zone):
    (item,) = items_of(html=f"<p>Amount: $10.00</p><h4>{heading}</h4><blockquote>It remains on hold.</blockquote>")
    assert "It remains on hold." in said(item.cells, zone)


def test_rows_with_return_codes_are_payments_though_no_heading_or_amount_is_known():
    table = "Ref,Shop,Leg,V1,V2,V3\nA1,Birch Plumbing,X,31040,0042,R02\nA2,Vale Roofing,Y,9910,7718,R01\n"
    assert column(items_of(table), "V3") == column(items_of("See the file.", csv=table), "V3") == ["R02", "R01"]


def test_advice_that_names_a_code_does_not_make_a_reports_totals_a_payment():
    rows = "Merchant | Account | Amount | Code\nBirch Co | x0042 | 310.40 | R02\nMarlow Co | x7718 | 1,250.00 | R01\n"
    below = "Returned debits: $1,560.40\nIt posts to the account ending 3902.\nReminder: R01 may be presented again."
    assert faults(items_of(f"{rows}\n{below}")) == [None, None]


@pytest.mark.parametrize(
    "body",
    [
        {"html": "<h2>Payouts paused</h2>" + html_table(["Case", "Business", "Signal"], *PAUSED)},
        {
            "html": "".join(
                "<h2>Payouts paused</h2>" + html_table(["Case", "Business", "Signal"], row) for row in PAUSED
            )
        },
        {"text": "\n".join(f"Merchant: {name}\nTheir payouts are paused for {why}.\n" for _, name, why in PAUSED)},
    ],
)
def test_each_merchant_whose_payouts_are_paused_is_an_item(body):
    assert_parted(items_of(**body), ("Birch Co", "disputes"), ("Marlow Co", "volume"))


def test_the_letter_before_a_forms_field_is_no_part_of_its_label():
    assert own(items_of("B. Merchant: Birch Co\nC. Amount: $310.40")[0]) == {
        "Merchant": "Birch Co",
        "Amount": "$310.40",
    }


@pytest.mark.parametrize("lacking", [0, 1, 2])
@pytest.mark.parametrize("between", ["\n\n", "\nReturn {}\n", "\n----------\nItem {}:\n"])
def test_a_block_that_lacks_its_opening_account_takes_no_other_blocks(between, lacking):
    payments = [ONE, TWO, ("99.10", "5150", "R03")]
    text = "Returns:"
    for at, (amount, last4, code) in enumerate(payments):
        account = "" if at == lacking else f"Account: x{last4}\n"
        text += f"{between.format(at + 1)}{account}Amount: ${amount}\nReference: 77{at}\nReturn code: {code}"
    payments[lacking] = payments[lacking][::2]
    items = items_of(text)
    assert_parted(items, *payments)
    assert "Account" not in said(items[0].context)


def test_a_block_that_lacks_its_account_is_held_before_it_takes_the_next_ones():
    ends = "Amount: ${0}\nReturn code: {2}\n"
    text = f"{ends.format(*ONE)}Account: x7718\nMerchant: Marlow\n{ends.format(*TWO)}"
    assert (
        faults(items_of(f"{text}Account: x5150\nMerchant: Birch Co\n{ends.format('9.10', '', 'R03')}"))
        == ["unsure"] * 3
    )


def test_an_account_between_two_blocks_that_run_together_holds_both():
    fields = "Amount: ${}\nReference: 7{}\nReturn code: {}\n"
    text = f"{fields.format(*ONE)}Account: x5150\n{fields.format(*TWO)}"
    assert faults(items_of(text)) == ["unsure", "unsure"]


@pytest.mark.parametrize(
    "text",
    [
        "Acct   Code  Amount\nx0042        310.40 USD\n       R01   1,250.00 USD",
        "RETURNED ITEMS REPORT        PAGE 1\nBusiness               AMT   Account    Reason\n"
        "Page One Books      310.40   ****0042   R02\n7 Hills Cafe      1,250.00              R01",
        "Merchant    Acct   Code  Amount\nAccount Co  x0042  R02   310.40\n            x7718  R01   1,250.00",
        "- The Account Co - $310.40 - ****0042\n- Marlow - $1,250.00 - ****7718 - R01",
        "1) The Account Co - ...0042 - 310.40\n2) R01 - Marlow - ...7718 - 1,250.00",
        "Merchant    Amount    Acct   Code\nAccount Co  310.40    x0042\n\nMarlow      1,250.00  x7718  R01",
        "Acct\tAmount\tCode\tMerchant\n\nx0042\t310.40\tR02\t\nAcct\tAmount\tCode\tMerchant\nx7718\t1,250.00\tR01\tMarlow",
        "1. Acct: ...0042; Amount: 310.40 USD; Date: 11/13/2026\n2. Acct: ...7718; Amount: 1,250.00 USD; Code: R01",
    ],
)
def test_a_payment_with_a_blank_or_a_misleading_name_is_still_an_item_of_its_own(text):
    assert_parted(items_of(text), ("310.40", "0042"), ("1,250.00", "R01"))


def test_a_narrow_table_lists_payments_though_most_of_its_codes_are_blank():
    text = "Account,Amount,Code\nx0042,310.40,R02\nx7718,88.00,\nx5150,99.10,"
    assert_parted(items_of(text), ONE, ("88.00", "7718"), ("99.10", "5150"))
