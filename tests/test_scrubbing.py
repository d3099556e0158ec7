"""Whatever is somebody's goes from a notice, wherever it stands, and the layout stays."""

import base64
import email
import email.policy
import html
import io
import re
from email.message import EmailMessage
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits, hexdigits
from urllib.parse import unquote

import pytest
from builders import FROM, SENDER, SERVER, STAMP, headed, message, returned
from container_builders import encrypted, excel_xml, signed, winmail, xls, zipped
from file_builders import drawn, pdf, with_files
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment

from noticedesk.core.admission.sender import Trust, distrust
from noticedesk.core.reading.message import read
from noticedesk.scrubbing.amount_formats import cents_in_words
from noticedesk.scrubbing.documents import unzipped
from noticedesk.scrubbing.jitter import AmountLine, jittered
from noticedesk.scrubbing.leaks import SearchText, decoded_text
from noticedesk.scrubbing.scrubber import Allowlist, Scrubber

ALLOWLIST = Allowlist("Fieldstone", frozenset({SERVER}))


def scrubbed(raw, seed="seed"):
    return Scrubber(raw, ALLOWLIST, seed).result.message


def parsed(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


def body(text=None, **parts):
    return parsed(scrubbed(message(text, **parts))).get_content().rstrip("\n")


def everything(raw):
    """Decoded without the scrubber's help."""
    texts = [raw.decode(errors="replace")]
    for part in parsed(raw).walk():
        texts += map(str, part.values())
        texts += [] if part.is_multipart() else [part.get_payload(decode=True).decode(errors="replace")]
    text = "\n".join(texts)
    return unquote(html.unescape(text + re.sub("<[^>]*>", "", text))).casefold()


def attachment_of(raw):
    return next(parsed(raw).iter_attachments()).get_payload(decode=True)


def cents(figure):
    return int(re.sub(r"\D", "", figure))


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("Obligor: Dana Okafor", "dana okafor"),
        ("REMITTER NM .... OKAFOR, DANA J", "dana okafor"),
        ("talked to dana okafor about it", "dana okafor"),
        ("i asked howard smith to call", "howard smith"),
        ("shop=kettle_creek_roofing", "kettle creek roofing"),
        ('{"who": "Ren\\u00e9e Kowalczyk"}', "u00e9 kowalczyk"),
        ("Rene\u0301e Oka\u200bfor paid", "rene oka"),
        ("The payment from Bill Page came back", "bill page"),
        ("It was paid by Mark Price.", "mark price"),
        ("Ask Mr. Banks about it.", "banks"),
        ("Thanks,\nWes Ng", "wes"),
        ("Thanks,\nSparrow", "sparrow"),
        ("Sparrow's payout came back", "sparrow"),
        ("THE PAYMENT TO GOLD CREEK EXCAVATING WAS RETURNED", "gold creek excavating"),
        ("We paid First Choice Services today", "choice"),
        ("Obligor: Rasmussen\nGiven name: Zeb\nSurname: OBI\nZip code: 6270", "rasmussen zeb obi 6270"),
        ("Status: Dana Okafor\nEvent: 88213944", "dana okafor 88213944"),
        ("Storefront: Apex Services", "apex"),
        ("Storefront: Green Line Auto", "green auto"),
        ("True North Group paid", "true north"),
        ("Apex Services: payout returned", "apex"),
        ("a payment to Kettle\nCreek Roofing came back", "kettle creek roofing"),
        ("Payer: 山田太郎 / Иван Петров / محمد علي", "山田 иван петров محمد"),
        ("Sean O'Dwyer-McGarrity wrote", "sean dwyer garrity"),
        ("see DanaOkafor_statement.pdf", "dana okafor"),
        ("write to dokafor77@mail.example or jo@mail.example", "okafor jo@"),
        ("https://x.example/c?name=Dana%20Okafor&next=%2Fp%2F88213944", "dana okafor 88213944"),
        ("their site is kettlecreek.com", "kettle"),
        ("1450 Market Street, Apt 12, Springfield, IL 62704-1234", "1450 market springfield 62704"),
        ("call (312) 555-0111 or 312.555.0112 ext. 267", "555 0111 0112 267"),
        ("SSN 078-05-1120, born 04/12/1971", "078-05 1120 1971"),
        ("from 203.0.113.77", "203.0.113"),
        ("py_3Rb5JmW8nXc2 MUkRwxQbTnHc sp-fjcccjdfb 04K7Q2", "3rb5jmw8 mukrwx fjccc 04k7q2"),
        ("7c3e91ab-52d4-ef11-8136-0a4be27d95c1", "7c3e91ab 52d4 ef11 8136 0a4be27d"),
        ("Individual ID: JDAY", "jday"),
        ("User ID=CASH\nReference: KLMO-20417", "cash klmo"),
        ("Individual ID,Amount,Return code\nJDAY,10.00,R01\nMAYB,12.00,R02", "jday mayb"),
        ("City: Reading\nLast name: Day\nCustomer: Early", "reading day early"),
        ("Name,Town,Amount,Return code\nDana Okafor,Reading,10.00,R01\nWes Ng,normal,12.00,R02", "reading normal"),
        ("She lives at 4 Mill Road, Reading, PA 19601.", "mill reading 19601"),
        ("The office in Reading, PA called.", "reading"),
        ("sent to 312 oak street, reading, pa 19601", "312 oak reading"),
        ("it went to 312 north main st apt 4b in Normal", "312 north main 4b normal"),
        ("Memo: rent for the back room, he passed away", "rent back room passed away"),
        ('The memo said "rent for the back room".', "rent back room"),
        ("Amount,Return code,Memo\n10.00,R01,back room rent\n12.00,R02,late again", "back room rent late again"),
        ("DOB: 04/23/31", "04/ 23 31"),
        ("She was born on March 23rd, 1971.", "march 23 1971"),
        ("Date of birth: 2021-03-23", "2021 -03 -23"),
        ("Birth date,Amount,Return code\n23 Mar 2021,7.00,R01\n03/28/71,8.00,R02", "mar 2021 03/ /28 /71"),
        ("account ending in 2026, card x123", "2026 x123"),
        ("account ７７１２３４５６", "７７１２ 77123456"),
    ],
)
def test_names_and_numbers_go_whatever_their_label_case_or_form(text, gone):
    after = body(text).casefold()
    assert [word for word in gone.split() if word in after] == []


@pytest.mark.parametrize(
    "text",
    [
        "Obligor: n/a\nDrawee Institution: see below\nBENEF NM ..... NONE\nRTN RSN ...... R03",
        "THE FOLLOWING ITEM WAS DISHONORED BY THE RECEIVING BANK (TRAN CODE 27). NEG BAL CCD DR",
        "Regrettably, we couldn't release it. We need a little more by Wednesday, December 9, 2026.",
        "returnCode=R01;RETURNCODE=R02;acct_last4=;currency=CAD;at=2026-11-13T08:33:12Z",
        "Your Payout Has Been Returned\n11/04/2026 1:26 PM, 4 Dec 2026, 04-Dec-2026, 2.90%, 0.00",
        "Northgate Payments | Partner Operations | Fieldstone | returns@northgatepay.example",
        "evt=4101\nLeg: HSE\nCpty: none\nBook: Housekeeping\nStatus: Amber Query\nin favour of the payee",
        "It failed 3 days in a row, and 2 payouts are on the way.\nMemo: none\nCustomer ID: n/a",
        "Type: RT30\nReason: Authorization Revoked by Customer\nRtrdIntrBkSttlmAmt: 0.00",
        "Status,Return Code,Failure Code,Failure Message",
        "Dossier;Quantum;Tender;Return code;Status",
        "Status: Not Approved\nReason: Insufficient Funds\nCondition: Awaiting Further Evidence",
        "Obligor      n/a\nQuantum      0.00",
    ],
)
def test_labels_cues_dates_and_codes_stay(text):
    assert body(text) == text


@pytest.mark.parametrize(
    "letters", [ascii_letters, ascii_lowercase, ascii_uppercase, ascii_letters + digits, hexdigits]
)
def test_no_random_id_passes_for_words(letters):
    random = Random(letters)
    ids = ["".join(random.choices(letters, k=random.randrange(6, 17))) for _ in range(200)]
    after = body("\n".join(f"Ref: tx_{each}" for each in ids))
    assert [each for each in ids if each in after] == []


def test_a_name_has_one_stand_in_in_every_case_and_cut():
    lines = body("Hearthside Chimney Sweepers\nHEARTHSIDE CHIMN\nDana Okafor\nOKAFOR, DANA\ndana.okafor@x.example")
    whole, cut, person, reverse, address = lines.lower().split("\n")
    first, last = person.split()
    assert (whole[: len(cut)], reverse, address) == (cut, f"{last}, {first}", f"{first}.{last}@x.example")
    assert "hearthside" not in whole


def test_a_last_four_changes_together_with_its_whole_number():
    lines = body("XXXXXX4657\n31820464657\n318-2046-57\n4111 1111 1111 4657\n3182 046 57\nAB12C4657\nx4657").split("\n")
    (last,) = {re.sub(r"\D", "", line)[-4:] for line in lines}
    assert last != "4657"
    assert [re.sub(r"\d", "0", line) for line in lines[:3]] == ["XXXXXX0000", "00000000000", "000-0000-00"]


def test_a_routing_number_keeps_a_valid_check_digit():
    digits = body("021000021")
    assert digits != "021000021"
    assert sum(int(digit) * weight for digit, weight in zip(digits, (3, 7, 1) * 3, strict=True)) % 10 == 0


def test_an_amount_is_the_same_in_every_spelling_and_keeps_its_sign():
    spellings = ["-$1,284.50", "(1284.50)", "1,284.50CR", "USD1284.50", "1.284,50", "cents=128450", "0000128450"]
    words = "one thousand two hundred eighty-four dollars and fifty cents"
    *lines, spelt = body("\n".join([*spellings, words])).split("\n")
    (new,) = {*map(cents, lines), cents_in_words(spelt)}
    assert new != 128450
    assert 0.7 < new / 128450 < 1.3
    assert [re.sub(r"\d", "0", line) for line in lines] == [re.sub(r"\d", "0", line) for line in spellings]


def test_cents_that_are_raised_stay_raised():
    after = body(html="<p>$412<sup>50</sup> is $412.50</p>")
    whole, raised, plain = re.fullmatch(r"<p>\$(\d+)<sup>(\d\d)</sup> is \$(\S+)</p>", after).groups()
    assert f"{whole}.{raised}" == plain != "412.50"


@pytest.mark.parametrize("rows", [2, 5, 30, 400])
def test_a_reports_totals_still_add_up_and_its_columns_hold(rows):
    random = Random(rows)
    entries = [(random.choice(("DR", "CR")), random.randrange(1_000, 900_000)) for _ in range(rows)]
    lines = [f"{side} {amount / 100:14,.2f}   4.00" for side, amount in entries]
    totals = [sum(amount for side, amount in entries if side in sides) for sides in ("DR", "CR", "DRCR")]
    lines.append("TOTAL DR {:,.2f} CR {:,.2f} ALL {:,.2f} FEES {:,.2f}".format(*(t / 100 for t in totals), 4 * rows))
    *after, last = body("\n".join(lines)).split("\n")
    new = [(side, cents(amount), cents(fee)) for side, amount, fee in map(str.split, after)]
    due = [sum(amount for side, amount, _ in new if side in sides) for sides in ("DR", "CR", "DRCR")]
    assert list(map(cents, last.split()[2::2])) == [*due, sum(fee for *_, fee in new)]
    assert {amount for _, amount in entries}.isdisjoint(amount for _, amount, _ in new)
    assert {len(line) for line in after} == {len(lines[0])}


@pytest.mark.parametrize("seed", range(20))
def test_sums_that_share_their_terms_all_hold(seed):
    random = Random(seed)
    amount, fee, balance = random.randrange(10_000, 90_000), 1500, random.randrange(100_000, 900_000)
    old = (amount, fee, amount + fee, balance, balance - amount - fee)
    new = jittered([AmountLine((each,), frozenset()) for each in old], random)
    assert new[old[2]] == new[amount] + new[fee] == new[balance] - new[old[4]]
    assert set(old).isdisjoint(new.values())


def test_html_keeps_its_markup_and_loses_what_is_hidden_in_it():
    page = (
        "<style>.a{color:#333333;width:1200px} /* for Quintero */</style><!-- case 88213944, Darwish -->"
        '<td title="Dana Okafor" data-id=cus_9XkQ2 id="row-5520918847" width="1200">Lindq<b>vist</b> Pe&ntilde;a</td>'
        '<span>Customer</span><span>&#72;alvorsen</span><div style="display:none">Banerjee</div>'
        '<a href="mailto:nakamura@x.example"><img src="data:image/png;base64,QUJDREVGRw==" alt="Castellano"></a>'
    )
    raw = scrubbed(message(html=page))
    gone = "quintero 88213944 darwish okafor 9xkq2 5520918847 lindq vist peña alvorsen banerjee nakamura qujd castel"
    assert [word for word in gone.split() if word in everything(raw)] == []
    after = parsed(raw).get_content()
    assert re.findall(r"</?\w+", after) == re.findall(r"</?\w+", page)
    assert all(kept in after for kept in ("#333333;width:1200px", 'width="1200"', ">Customer<", "display:none"))


def test_every_header_is_scrubbed_and_the_sender_is_still_trusted():
    headers = (
        f"{STAMP}; spf=pass (sender IP is 203.0.113.9) smtp.mailfrom=b-okafor@bounce.northgatepay.example",
        "Received: from laptop-darwish ([10.4.2.19]) by mx.fieldstone.example\n with ESMTPS id jsjeqoONBsCL",
        "DKIM-Signature: v=1; d=northgatepay.example; b=dGhlIHNpZ25hdHVyZQ9x",
        f"From: =?utf-8?q?Ren=C3=A9e_Kowalczyk?= <{SENDER}>",
        'To: "Quintero, Rafael" <rq@fieldstone.example>',
        "Cc: Lucía Peña <lucia@birchvale.example>",
        "Message-ID: <20261113083312.RqjgP8TOYMr@northgatepay.example>",
        "X-Merchant: Sparrow Bakery",
    )
    subject = "=?utf-8?b?UmV0dXJuIGZvciBDYXN0ZWw=?=\n =?utf-8?q?lano_Tile?= R02"
    raw = scrubbed(message(returned(), headers=headers, subject=subject))
    gone = (
        "113.9 okafor darwish 10.4.2 jsjeqo dghlihn renée kowalczyk quintero rq@ lucía birchvale rqjgp8 sparrow castel"
    )
    assert [word for word in gone.split() if word in everything(raw)] == []
    envelope = read(raw).envelope
    assert distrust(envelope, Trust(frozenset({SENDER}), SERVER)) is None
    assert re.fullmatch(r"Return for \w{10} \w{4} R02", envelope.subject)
    assert "Date: Fri, 13 Nov 2026 11:21:31 -0500" in raw.decode()


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "utf-16"])
@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
def test_a_part_keeps_its_encoding(charset, encoding):
    content = EmailMessage()
    content.set_content(b"", "text", "plain", cte=encoding, params={"charset": charset})
    data = "Payer: Renée Okafor · R01".encode(charset)
    content.set_payload(base64.b64encode(data) if encoding == "base64" else "".join(f"={byte:02X}" for byte in data))
    after = parsed(scrubbed(headed(content.as_bytes())))
    assert (after["Content-Transfer-Encoding"], after.get_content_charset()) == (encoding, charset)
    assert re.fullmatch(r"Payer: (?!Ren)\w{5} (?!Okafor)\w{6} · R01", after.get_content().strip())


def test_enclosed_messages_and_file_names_are_scrubbed():
    content = EmailMessage()
    content.set_content("See below.")
    content.add_attachment(parsed(message("Payer: Dana Okafor", headers=(FROM, "To: Tobias Brandt <t@x.example>"))))
    content.add_attachment("name\nMiguel Lindqvist\n", subtype="csv", filename="Peña 5520918847.csv")
    raw = scrubbed(headed(content.as_bytes()))
    assert [word for word in ("okafor", "brandt", "lindqvist", "peña", "5520918847") if word in everything(raw)] == []
    assert [part.get_content_type() for part in parsed(raw).walk()] == [p.get_content_type() for p in content.walk()]
    assert list(parsed(raw).walk())[-1].get_filename().endswith(".csv")


@pytest.mark.parametrize("kind", ["image/png", "application/pdf", "application/zip", "application/octet-stream"])
@pytest.mark.parametrize("start", [b"\x89PNG\x00", b"%PDF-1.4", b"PK\x03\x04"])
def test_what_cannot_be_scrubbed_is_left_out_and_said_so(kind, start):
    result = Scrubber(with_files(("scan", kind, start + b" Dana Okafor")), ALLOWLIST, "seed").result
    assert attachment_of(result.message) == b""
    assert "left out" in result.remarks[0]


PAYERS = [["Payer", "Amount", "Return code"], ["Dana Okafor", "734.10", "R01"]]
PAYERS_CSV = "\n".join(map(",".join, PAYERS)).encode()
CONTAINERS = {
    "signed": signed(with_files(PAYERS_CSV)),
    "winmail": winmail({0x1000: "Ask Dana Okafor.", 0x37: "Tobias Brandt"}, {0x3701: PAYERS_CSV, 0x3707: "Okafor.csv"}),
    "zip": zipped(("Okafor.csv", PAYERS_CSV), encrypted(PAYERS_CSV)),
    "nested": zipped(winmail({}, zipped(xls(PAYERS)))),
    "message in a zip": zipped(with_files(zipped(PAYERS_CSV))),
    "xls": xls(PAYERS, hidden=[["Tobias Brandt"]]),
    "excel xml": excel_xml(PAYERS, hidden=[["Tobias Brandt"]]),
}


def all_inside(data):
    """Each layer's bytes, unwrapped without the reader's help."""
    if data.startswith(b"PK"):
        inner = unzipped(data).values()
    elif b"Content-Type:" in data:
        inner = [part.get_payload(decode=True) for part in parsed(data).walk() if not part.is_multipart()]
    else:
        inner = []
    return b"\n".join([data.replace(b"\0", b""), *map(all_inside, inner)])


@pytest.mark.parametrize("kind", ["application/octet-stream", "text/plain"])
@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container_gives_way_to_its_scrubbed_contents(name, kind):
    raw = scrubbed(with_files(("file", kind, CONTAINERS[name]), text="See the file."))
    assert re.findall(rb"(?i)okafor|brandt|734\.1", all_inside(raw)) == []
    (item,) = read(raw).items
    assert {"Payer", "Amount", "Return code"} <= {cell.label for cell in item.cells}


@pytest.mark.parametrize(
    "data", [encrypted(PAYERS_CSV), signed(PAYERS_CSV)[:300], zipped(PAYERS_CSV)[:-30]], ids=["p7m", "cut", "zip"]
)
def test_a_container_that_stays_shut_is_left_out_whatever_its_type(data):
    result = Scrubber(with_files(("file", "text/plain", data)), ALLOWLIST, "seed").result
    assert (attachment_of(result.message), "left out" in result.remarks[0]) == (b"", True)


def test_a_pdf_becomes_its_scrubbed_text():
    text = attachment_of(scrubbed(with_files(pdf(drawn("Payer: Dana Okafor R01"))))).decode()
    assert re.fullmatch(r"Payer: (?!Dana)\w{4} (?!Okafor)\w{6} R01", text.strip())


def test_a_workbook_keeps_only_its_scrubbed_values():
    book, file = Workbook(), io.BytesIO()
    book.properties.creator = "Yasmin Darwish"
    book.active.title = "Quintero"
    for row in [("Payer", "Account", "Amount"), ("Dana Okafor", 5520918847, 412.5), ("", "", 75), ("Total", "", 487.5)]:
        book.active.append(row)
    book.active["A2"].comment = Comment("Ask Banerjee", "Colm")
    book.save(file)
    raw = with_files(file.getvalue())
    data = attachment_of(scrubbed(raw))
    assert not re.search(rb"Darwish|Quintero|Okafor|Banerjee|5520918847|412\.5", b"".join(unzipped(data).values()))
    head, first, second, total = load_workbook(io.BytesIO(data)).active.values
    assert head == ("Payer", "Account", "Amount")
    assert round(first[2] + second[2], 2) == total[2]
    assert scrubbed(raw) == scrubbed(raw)


def test_a_nacha_file_keeps_its_columns_codes_and_control_totals():
    def entry(code, account, amount, name, reason):
        return [
            f"6{code}021000021{account:17}{amount:010}{'INV7583':15}{name:22}  1091000017611242",
            f"799{reason}091400600000001      09100001{'':44}091000017611242",
        ]

    records = [
        f"101 091400606 6910001342611130306A094101{'FIRST HARBOR':23}{'FIELDSTONE':31}",
        f"5200{'BIRCH AND VALE P':36}1234567890WEBPAYMENT         261113   1091000010000001",
        *entry(26, "5520918847", 12354, "DANA OKAFOR", "R01"),
        *entry(26, "88213944", 20000, "BILL PAGE", "R10"),
        *entry(21, "70031187", 4565, "KETTLE CREEK ROOFING A", "R03"),
        f"8200000006{3 * 2100002:010}{32354:012}{4565:012}1234567890{'':25}091000010000001",
        f"900000100000100000006{3 * 2100002:010}{32354:012}{4565:012}{'':39}",
    ]
    text = attachment_of(scrubbed(with_files("\r\n".join(records).encode())))
    assert not re.search(rb"BIRCH|OKAFOR|BILL|PAGE|KETTLE|5520918847|88213944|02100002|12354|1234567890|7611242", text)
    after = text.decode().split("\r\n")
    assert [len(record) for record in after] == [94] * 10
    assert [record[:6] for record in after if record[0] == "7"] == ["799R01", "799R10", "799R03"]
    entries = [record for record in after if record[0] == "6"]
    debit, second, credit = (int(record[29:39]) for record in entries)
    control = f"{sum(int(record[3:11]) for record in entries):010}{debit + second:012}{credit:012}"
    assert after[-2][10:44] == after[-1][21:55] == control
    assert (after[1][50:60], [record[1:3] for record in entries]) == ("WEBPAYMENT", ["26", "26", "21"])


def test_addenda_go_whole_as_a_memo_does_unless_they_give_the_returns_reason():
    rows = ["Merchant,Amount,Return code,Addenda", "Okoro Tile,12.50,R01,for the kitchen floor", "Vale Spa,9.10,R02,"]
    report = message("Attached.", csv="\n".join([*rows, "Kade Gym,77.25,R02,R02 ACCOUNT CLOSED"]))
    records = [
        f"101 091400606 6910001342611130306A094101{'FIRST HARBOR':54}",
        f"705{'FOR THE KITCHEN FLOOR':80}{1:011}",
    ]
    for raw in (report, message("Addenda info: for the kitchen; floor"), with_files("\n".join(records).encode())):
        assert not re.search("kitchen|floor", everything(scrubbed(raw)))
    assert b"R02 ACCOUNT CLOSED" in attachment_of(scrubbed(report))


@pytest.mark.parametrize(
    ("sender", "signature"),
    [
        ("a@belairpayments.example", "Bel Air Payments\nBelair Support"),
        ("a@riosurpay.example", "Rio Sur Payments\nRiosur Support"),
        ("a@nuevo-puente.example", "Nuevo Puente\nNuevopuente Support"),
    ],
)
def test_another_spelling_of_the_senders_own_name_is_not_taken_for_a_leak(sender, signature):
    scrubber = Scrubber(message(returned("", signature), headers=(STAMP, f"From: {sender}")), ALLOWLIST, "seed")
    written = SearchText(decoded_text(scrubber.result.message))
    assert "birch vale plumbing" in scrubber.originals()
    assert not any(map(written.holds, scrubber.originals()))


def test_the_seed_settles_the_stand_ins():
    raw = message(returned())
    assert scrubbed(raw) == scrubbed(raw) != scrubbed(raw, "another")


def test_abbreviated_column_headings_stay_and_the_names_under_them_go():
    head = "MID | DBA | Tran Dt | Item Type | Rej Amt | Rej Fee | Rej Reason"
    after = body(f"{head}\n418106140081 | Tran Spa | 10/30/26 | Payout | $9,072.50 | $7.50 | R02\n")
    assert head in after and "Tran Spa" not in after
