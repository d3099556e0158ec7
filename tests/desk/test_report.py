"""The month's report."""

import csv
import io
import json
from collections import Counter
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest
from builders import returned
from harness import REVIEWER
from typer.testing import CliRunner

from noticedesk.cli.app import app
from noticedesk.core.catalog import Field
from noticedesk.core.ledger.rows import ledger_of
from noticedesk.core.return_rates import return_rates
from noticedesk.services.periods import Period
from noticedesk.services.queries.report import report_of
from noticedesk.services.queries.report_formats import as_csv, as_json
from noticedesk.services.review import editing

NOVEMBER = Period(date(2026, 11, 1), date(2026, 11, 30))
DEBIT = "Customer ACH payment (debit)"


def with_debits(desk, count):
    rows = [["merchant", "type", "date"], *[["Other", "customer_payment", "11/20/2026"]] * count]
    rows += [["Other", "payout", "11/20/2026"], ["Other", "merchant_debit", "12/01/2026"], ["Other", "merchant_debit"]]
    return replace(desk, records=SimpleNamespace(name="ledger", read_quickly=lambda: ledger_of(rows)))


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_the_report_counts_each_return_once_and_gives_rates_only_with_the_debits(harness):
    harness.receive(returned(entry=DEBIT, code="R01", amount="$10.00", account="XXXXXX0001"))
    harness.receive(returned(entry=DEBIT, code="R03", amount="$20.00", account="XXXXXX0002"))
    harness.receive(returned(amount=None, account="XXXXXX0003").replace("Birch & Vale", "Alder"))
    harness.do(editing.edit, editing.Edit(values={Field.AMOUNT: "30.00"}, source="the portal"), case=3)
    harness.receive("Join our webinar next week.")
    for case in (1, 2):
        harness.clock.advance(hours=1, seconds=-21)
        harness.send(case)
    harness.receive(returned(entry=DEBIT, code="R01", amount="$10.00", account="XXXXXX0001"))  # A duplicate.
    harness.clock.advance(days=30)
    harness.receive(returned(amount="$77.00", account="XXXXXX0009"))

    report = report_of(harness.desk, REVIEWER, NOVEMBER)
    said = as_json(report)
    assert (said["cases"], said["sent"], said["by_code"]) == (5, 2, {"R01": 2, "R03": 1, "R02": 1})
    assert said["by_kind"] == {"ach_return.customer_payment": 3, "ach_return.payout": 1, "refused": 1}
    assert said["minutes_to_letter"] == {"median": 90, "p90": 120}
    assert said["uncorrected"] == {"northgatepay.example": {"cases": 3, "out_of": 4, "percent": 75}}
    repeated = {"merchant": "Birch & Vale Plumbing", "returns": 2, "amount": "30.00", "case": 2}
    assert said["repeated_returns"] == [repeated]
    assert [(rate.returns, rate.percent) for rate in report.rates] == [(0, None), (1, None), (2, None)]
    assert "no records" in report.about_rates
    rows = list(csv.DictReader(io.StringIO(as_csv(report))))
    assert {row["name"]: int(row["count"]) for row in rows if row["measure"] == "by_code"} == said["by_code"]

    rates = report_of(with_debits(harness.desk, 20), REVIEWER, NOVEMBER).rates
    assert [(rate.percent, rate.is_over) for rate in rates] == [(0, False), (5, True), (10, False)]
    assert "fewer than came back" in report_of(with_debits(harness.desk, 1), REVIEWER, NOVEMBER).about_rates


def test_a_rate_is_judged_before_it_is_rounded():
    assert [return_rates(Counter(R10=count), 1_000_000)[0].is_over for count in (5000, 5001)] == [False, True]


def test_the_command_reports_on_an_empty_desk_and_refuses_days_that_make_no_sense(config):
    def run(*arguments):
        return CliRunner().invoke(app, ["report", *arguments])

    said = json.loads(run("--from", "2026-11-01", "--to", "2026-11-30", "--json").stdout)
    assert (said["cases"], said["sent"], said["by_code"]) == (0, 0, {})
    assert "Cases: 0. Sent: 0." in run().stdout and run("--csv").stdout.startswith('"measure"')
    for slip in (["--from", "2026-12-01", "--to", "2026-11-01"], ["--to", "November"], ["--json", "--csv"]):
        assert run(*slip).exit_code == 2
