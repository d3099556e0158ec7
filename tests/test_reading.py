import pytest
from builders import VALUES, answer, headed, message, pipeline, reason_of, result_of, returned, values_of

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.notice import Zone
from noticedesk.core.reading import limits
from noticedesk.core.reading.message import read

HEADER = "Merchant,Transaction type,Account,Amount,Return code"
ROWS = [
    'Birch & Vale Plumbing,Payout,****0042,"1,250.00",R02',
    "Marlow Roofing,Payout,****7718,310.40,R03",
    "Four Winds Gutters,Payout,****5150,89.60,R04",
]


def cells(raw):
    (item,) = read(raw).items
    assert item.fault is None
    return item.cells


def fields(item_cells):
    return {cell.label: cell.text for cell in item_cells if cell.label}


def amounts(raw):
    return [str(figure.money) for cell in cells(raw) for figure in amounts_in(cell)]


def report(rows=ROWS, text="The ACH entries in the attached file were returned."):
    return message(text, csv="\n".join([HEADER, *rows, ""]))


def table(*rows):
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows) + "</table>"


@pytest.mark.parametrize(
    "text",
    [
        "Amount: $1,250.00\nReturn code: R02",
        "Amount: [$1,250.00]\nReturn code: [R02]",
        "Amount: *$1,250.00*\nReturn code: *R02*",
        "Amount [$1,250.00] Return code *R02*",
        "- **Amount:** $1,250.00\n- **Return code:** R02",
        "Amount ........ $1,250.00\nReturn code ... R02",
        "Amount         $1,250.00\nReturn code    R02",
        "Amount: $1,250.00 | Return code: R02",
    ],
)
def test_fields_are_read_however_they_are_marked(text):
    assert fields(cells(message(text))) == {"Amount": "$1,250.00", "Return code": "R02"}


def test_a_mask_survives_the_asterisks_around_it():
    assert fields(cells(message("Account: *****2844*"))) == {"Account": "****2844"}


@pytest.mark.parametrize(
    "text",
    [
        "The deposit of $1,250.00 that we sent to the bank account ending in\n0042 was returned.",
        "Merchant: [Birch & Vale\nPlumbing]",
    ],
)
def test_a_hard_wrap_is_undone(text):
    assert cells(message(text)) == cells(message(text.replace("\n", " ")))


@pytest.mark.parametrize(
    "html",
    [
        table(["Amount", "$1,250.00"], ["Return code", "R02"]),
        table(["Amount", "Return code"], ["$1,250.00", "R02"]),
        "<div><div>Amount</div><div>$1,250.00</div></div><div><div>Return code</div><div>R02</div></div>",
        "<dl><dt>Amount</dt><dd>$1,250.00</dd><dt>Return code</dt><dd>R02</dd></dl>",
        "<p><b>Amount:</b>&nbsp;&#36;1,<span>250</span>.00<br><b>Return code:</b> R02</p>",
    ],
)
def test_html_tables_and_cards_give_labelled_cells(html):
    assert fields(cells(message(html=html))) == {"Amount": "$1,250.00", "Return code": "R02"}


@pytest.mark.parametrize(
    "unseen",
    [
        "<s>$999.00</s>",
        "<del>$999.00</del>",
        '<span style="text-decoration: line-through">$999.00</span>',
        '<span style="display:none">$999.00</span>',
        '<span style="font-size:0">$999.00</span>',
        '<span style="color:#fff;background:#fff">$999.00</span>',
        "<span hidden>$999.00</span>",
        '<style>.old {display: none}</style><span class="old">$999.00</span>',
        "<!-- $999.00 -->",
        '<span style="font-size:0"><b>$999.00</b></span>',
        '<span style="font:0/0 a">$999.00</span>',
        '<span style="opacity:0.0">$999.00</span>',
        '<span style="color:rgba(0,0,0,0)">$999.00</span>',
        '<span style="background:#FFF"><font color="white">$999.00</font></span>',
        '<span style="display:/**/none!important;display:inline">$999.00</span>',
        '<div style="height:0;overflow:hidden">$999.00</div>',
        "<style>@media screen {p u {display: none /* } */}}</style><u>$999.00</u>",
        '<style>i[class="old"] {display: none}</style><i class="old">$999.00</i>',
        "<style>i + b, u:first-child {display: none}</style><i></i><b>$999.00</b>",
        '<style>#old {display: none} b.new {display: inline}</style><b id="old" class="new">$999.00</b>',
        '<style>a[title="}"] {color: red} p::after, b {displ\\61y: none}</style><b>$999.00</b>',
        "<sup><s>$999.00</s></sup>",
        "<details><summary>Was</summary>$999.00</details>",
    ],
)
def test_hidden_and_struck_out_amounts_are_not_read(unseen):
    assert amounts(message(html=f"<p>Amount: {unseen} $1,250.00</p>")) == ["1250.00"]


@pytest.mark.parametrize(
    "html",
    [
        '<div style="font-size:0"><div style="font-size:14px">$1,250.00</div></div>',
        '<table bgcolor="#123456"><tr><td style="color:#fff">$1,250.00</td></tr></table>',
        '<style>p:first-child {background: navy}</style><p style="color:#fff">$1,250.00</p>',
        '<style>.dark .sum {display: none} @media print {p {display: none}}</style><p class="sum">$1,250.00</p>',
        "<style>div > b, b:hover {display: none}</style><div><p><b>$1,250.00</b></p></div>",
        '<style>.sum {display: none}</style><p class="sum" style="display:block">$1,250.00</p>',
        table(["Amount", table(["Merchant", "Amount", "Account"], ["Birch", "$1,250.00", "x0042"])]),
    ],
)
def test_an_amount_that_a_browser_shows_is_read(html):
    assert amounts(message(html=html)) == ["1250.00"]


@pytest.mark.parametrize("around", ["<p>Amount: {}</p>", "<pre>Amount: {}</pre>"])
@pytest.mark.parametrize("html", ["$12<small>50</small>", "$12<s>9</s>50", "$1<sup>25</sup>0"])
def test_digits_are_never_joined_across_elements(around, html):
    assert amounts(message(html=around.format(html))) == []


@pytest.mark.parametrize("tag", ["p", "pre"])
@pytest.mark.parametrize(("html", "due"), [("$12<sup>50</sup>", "12.50"), ("$120<sup>1</sup>", "120.00")])
def test_a_superscript_never_joins_the_dollars(tag, html, due):
    assert amounts(message(html=f"<{tag}>Amount: {html}</{tag}>")) == [due]


@pytest.mark.parametrize(
    "raw",
    [
        message(returned() + "\nOn Nov 10, 2026, Northgate wrote:\n> Amount: $999.00\n"),
        message(returned() + "\n-----Original Message-----\nAmount: $999.00\n"),
        message(html=f"<pre>{returned()}</pre><blockquote>Amount: $999.00</blockquote>"),
    ],
    ids=["quote marks", "original message", "blockquote"],
)
def test_the_newest_message_outranks_a_quoted_thread(raw):
    assert [cell.zone for cell in cells(raw) if "999" in cell.text] == [Zone.QUOTED]
    assert values_of(result_of(raw)) == VALUES
    assert result_of(raw, answer(amount="999.00")).draft is None


@pytest.mark.parametrize(
    ("line", "zone"),
    [
        ("Memo: Northgate, the amount is $999.00 and the code R10", Zone.MEMO),
        ("\n© 2026 Northgate Payments. All rights reserved.", Zone.ASIDE),
    ],
)
def test_memos_and_footers_decide_nothing(line, zone):
    assert [cell.zone for cell in cells(message(returned(line))) if "Northgate" in cell.text] == [zone]
    result = result_of(returned(line))
    assert (result.outcome, values_of(result)) == ("draft", VALUES)


FIXED_WIDTH = """\
Merchant                Account     Amount    Return code
----------------------  --------  --------    -----------
Birch & Vale Plumbing   ****0042  1,250.00    R02
Marlow Roofing          ****7718    310.40    R03
"""
GRID = [
    ["Merchant", "Account", "Amount", "Return code"],
    ["Birch & Vale Plumbing", "****0042", "1,250.00", "R02"],
    ["Marlow Roofing", "****7718", "310.40", "R03"],
]


@pytest.mark.parametrize(
    "raw",
    [
        message(FIXED_WIDTH),
        message(html=table(*GRID)),
        report(ROWS[:2]),
        message("See the file.", csv="\n".join(map(";".join, GRID))),
    ],
    ids=["fixed width", "html", "csv", "semicolon csv"],
)
def test_a_report_gives_one_item_a_row_in_order(raw):
    assert [[fields(item.cells)[name] for name in GRID[0]] for item in read(raw).items] == GRID[1:]


@pytest.mark.parametrize("bad", ["Marlow Roofing,Payout,****7718,R03", "Marlow Roofing,Payout,****7718,1,310.40,R03"])
def test_a_bad_row_is_refused_alone(bad):
    items = read(report([ROWS[0], bad, ROWS[2]])).items
    assert [item.fault and item.fault.reason for item in items] == [None, "unsure", None]


def test_one_rows_values_never_draft_another_row():
    assert [result.outcome for result in pipeline().draft(report())] == ["draft", "held", "held"]


def test_a_report_that_adds_up_needs_no_remark():
    assert read(report(text="Total items: 3\nTotal amount: $1,650.00")).remarks == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Total items: 4", "counts 4 items, but 3 could be found"),
        ("Total amount: $1,700.00", "total of $1,700.00, but its rows add up to $1,650.00: a gap of $50.00"),
    ],
)
def test_a_gap_in_a_report_is_stated_in_words(text, words):
    (remark,) = pipeline().draft(report(text=text))[0].remarks
    assert words in remark


@pytest.mark.parametrize(
    "raw", [report([]), message("Daily ACH return report\n\nNo returns today.")], ids=["csv", "text"]
)
def test_an_empty_report_still_gets_its_result(raw):
    assert reason_of(result_of(raw)) == "empty_report"


@pytest.mark.parametrize(
    ("declared", "actual"),
    [
        ("utf-8", "utf-8"),
        ("windows-1252", "cp1252"),
        ("utf-16", "utf-16"),
        ("iso-8859-1", "cp1252"),
        ("us-ascii", "utf-8"),
        ("utf-8", "cp1252"),
        ("no-such-charset", "utf-8"),
        ("utf-16le", "utf-16-le"),
    ],
)
def test_text_is_read_even_when_its_charset_is_mislabelled(declared, actual):
    raw = headed(f"Content-Type: text/plain; charset={declared}\n\n".encode() + "Merchant: José’s Café".encode(actual))
    assert fields(cells(raw)) == {"Merchant": "José’s Café"}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({}, None),
        ({"amount": "$1,520.00"}, "conflict"),
        ({"code": "R03"}, "conflict"),
        ({"account": "x7718"}, "conflict"),
    ],
)
def test_text_and_html_must_agree(change, reason):
    assert reason_of(result_of(message(returned(), html=f"<pre>{returned(**change)}</pre>"))) == reason


@pytest.mark.parametrize(
    "content", [b"\n", b"Content-Type: image/png\n\nPNG", b"Content-Type: application/pdf\n\n%PDF-1.7"]
)
def test_a_message_with_no_text_is_unreadable(content):
    assert reason_of(result_of(headed(content))) == "unreadable"


def plain(text):
    return headed(b"\n" + text.encode())


def nested(depth):
    content = "\nHello."
    for at in range(depth):
        content = f"Content-Type: multipart/mixed; boundary=b{at}x\n\n--b{at}x\n{content}\n--b{at}x--\n"
    return headed(content.encode())


def forwarded(times):
    return headed(b"Content-Type: message/rfc822\n\n" + forwarded(times - 1), subject="Fwd:") if times else plain("Hi.")


# For each limit, a message with `n` of what it counts.
PAST = {
    "MESSAGE_BYTES": lambda n: plain("a" * n),
    "MESSAGE_LINES": lambda n: plain("\n" * n),
    "HEADER_CHARACTERS": lambda n: message("Hello.", subject="a" * n),
    "PARTS": lambda n: headed(b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nHi.\n" * n + b"--b--\n"),
    "FILES": lambda n: headed(b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\nContent-Type: a/b\n\nx\n" * n),
    "FORWARDS": forwarded,
    "PART_NESTING": nested,
    "TEXT_CHARACTERS": lambda n: plain("a" * n),
    "HTML_NESTING": lambda n: message(html="<div>" * n + "Hello." + "</div>" * n),
    "HTML_TAGS": lambda n: message(html="<br>" * n),
    "HTML_ATTRIBUTES": lambda n: message(html=f"<p {' '.join(f'a{at}' for at in range(n))}>Hello."),
    "STYLE_RULES": lambda n: message(html=f"<style>{'p {color: red}' * n}</style>"),
    "STYLE_CHARACTERS": lambda n: message(html=f"<style>{' ' * n}</style>"),
    "STYLE_STEPS": lambda n: message(html=f"<style>{'p {color: red}' * 5000}</style>{'<br>' * (n // 5000)}"),
    "LINES": lambda n: plain("Hello.\n" * n),
    "CELLS": lambda n: plain("Hello there.\n\n" * n),
    "CELL_CHARACTERS": lambda n: plain(("word " * 200 + "end.\n\n") * (n // 1000 + 1)),
    "NUMBERS": lambda n: plain(("12 " * 100 + "end.\n\n") * (n // 100 + 1)),
    "CELL_LENGTH": lambda n: plain("a" * n),
    "ROWS": lambda n: report(ROWS[:1] * n),
    "TABLE_ROWS": lambda n: report(ROWS[:1] * n),
    "COLUMNS": lambda n: message(html=table(["Amount"] * n, ["1.00"] * n)),
    "ROWS_TIMES_CELLS": lambda n: report(ROWS[:1] * (n // 500 + 1), "Hello there.\n\n" * 500),
}


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_past_a_limit_the_whole_message_is_too_large(name):
    limit = getattr(limits, name)
    result = result_of(PAST[name](limit + 1))
    assert reason_of(result) == "too_large"
    assert f"limit of {limit:,} " in result.refusal.explanation


@pytest.mark.parametrize("selector", ["u" + " div" * 12, "u" + " ~ br" * 12, "div:has(div:has(div:has(div:has(u))))"])
def test_a_selector_with_countless_ways_to_match_takes_no_time(selector):
    html = f"<style>{selector} {{display: none}}</style>{'<div>' * 100}{'<br>' * 500}Amount: $1,250.00"
    assert fields(cells(message(html=html))) == {"Amount": "$1,250.00"}


def test_a_long_report_is_read_to_its_last_row():
    items = read(report(ROWS[:1] * 999 + ROWS[2:])).items
    assert (len(items), fields(items[-1].cells)["Amount"]) == (1000, "89.60")


def test_each_span_points_at_its_value():
    facts = result_of(returned()).facts
    assert {name: (fact.span.cell.label, fact.span.text) for name, fact in facts.items()} == {
        "amount": ("Amount", "$1,250.00"),
        "last4": ("Bank account", "0042"),
        "return_code": ("Return code", "R02"),
    }


def test_a_selector_that_escapes_no_character_does_not_stop_the_reading():
    raw = message(html=r"<style>.\d800 b {color: red}</style><p>Amount: $5.00")
    assert fields(cells(raw)) == {"Amount": "$5.00"}
