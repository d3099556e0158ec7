"""`noticedesk init`"""

import typer

from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, UNREACHABLE, Config, fail

_STARTER = """\
# Settings for noticedesk. Relative paths start at this file's folder, and an unknown key is an error.
# The values below fit the bundled sample notices. Replace them with your own.

# For a machine with no access to huggingface.co: a folder that holds the embedded model.
# model_folder = "model"

[desks.payments]
# The name that signs the letters.
platform = "Fieldstone"

# The From addresses of your processors. Mail from any other address never drafts.
senders = [
    "returns@northgatepay.example",
    "risk@northgatepay.example",
    "no-reply@notify.northgatepay.example",
    "notifications@lumenpay.example",
    "achops@firstharbor.example",
    "underwriting@corvidpayments.example",
    "support@corvidpayments.example",
]

# Your mail server: the first word of the topmost Authentication-Results header of any mail that you
# receive (on Gmail, mx.google.com). On Microsoft 365, replace it with: mail_provider = "microsoft"
# and on Fastmail with: mail_provider = "fastmail"
authserv_id = "mx.fieldstone.example"

# The only email addresses, links and phone numbers that a letter may give.
contacts = ["support@fieldstone.example", "https://help.fieldstone.example/", "(800) 555-0142"]

# Domains that a merchant must never see. The senders' domains count as well.
internal_domains = ["ops.fieldstone.example"]

# Scrubbed notices with their right answers, which teach the model your processors' layouts.
fixtures = "fixtures"

# Your own wording of the letters. It replaces the bundled templates whole.
# templates = "templates"

# Days after which a finished case's notice is purged. Without it, notices are kept.
# retention_days = 400

# The rest is for `noticedesk serve`. Passwords stay out of this file: it names the variables that hold them,
# which you set before you start noticedesk:  export INBOX_PASSWORD='...'
# To use a table, remove the # from its heading as well as from its keys.

# [desks.payments.inbox]
# host = "imap.fieldstone.example"
# user = "payments@fieldstone.example"
# password_env = "INBOX_PASSWORD"
# folder = "INBOX"
# since = 2026-01-01    # older mail is not read

# [desks.payments.outgoing]
# host = "smtp.fieldstone.example"
# user = "payments@fieldstone.example"
# password_env = "INBOX_PASSWORD"
# from_address = "payments@fieldstone.example"
# bcc = "support@fieldstone.example"    # a blind copy of each letter, as for your helpdesk

# [desks.payments.alerts]
# webhook_env = "SLACK_WEBHOOK"

# Stripe's webhook, taken at /api/v1/desks/payments/stripe. The variable holds the endpoint's signing secret.
# [desks.payments.stripe]
# secret_env = "STRIPE_WEBHOOK_SECRET"

# Signed events for your other systems, when a case is created, held, sent, bounced, replied to or closed.
# [desks.payments.events]
# url_env = "EVENTS_URL"
# secret_env = "EVENTS_SECRET"

# Your own merchants and payments, against which each letter and recipient is checked.
# docs/records.md names the columns, and `noticedesk doctor` says which of yours it uses.
# [desks.payments.records]
# file = "ledger.csv"
"""


def init(config: Config = DEFAULT_CONFIG) -> None:
    """Write a commented settings file to start from."""
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        with config.open("x", encoding="utf-8") as file:
            file.write(_STARTER)
    except FileExistsError as error:
        fail(f"{error.filename} is already there, and was left as it is.", BAD_SETTINGS)
    except OSError as error:
        fail(f"Cannot write {config}: {error.strerror}.", UNREACHABLE)
    typer.echo(f"Wrote {config}. Put in your platform, senders and mail server, then run: noticedesk draft notice.eml")
