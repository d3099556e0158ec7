import pytest

from noticedesk.core.guard.scan import Guard


@pytest.fixture(scope="session")
def fieldstone_guard():
    """The guard that the labelled cases assume."""
    return Guard(
        contacts=["support@fieldstone.example", "https://help.fieldstone.example/", "(800) 555-0142"],
        internal_domains=["ops.fieldstone.example", "northgatepay.example", "lumenpay.example"],
    )
