import pytest
from file_builders import xlsx

from noticedesk.adapters.records import RecordSource
from noticedesk.core.decoding import decoded
from noticedesk.ports import UnreachableError
from noticedesk.settings.desk import RecordSettings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["Núñez", "Peña", "Amount\r\n€12.00\r\n", "Fieldstone™", "Amount:\xa0$12.00", ""])
def test_a_short_text_is_read_as_it_was_written(text, encoding):
    assert decoded(text.encode(encoding)) == text


def test_a_ledger_saved_as_a_workbook_says_so(tmp_path):
    (tmp_path / "ledger.csv").write_bytes(xlsx([["merchant"], ["Birch"]]))
    settings = RecordSettings.model_validate({"file": "ledger.csv"}, context={"folder": tmp_path})
    with pytest.raises(UnreachableError, match="is a workbook or an archive"):
        RecordSource(settings).read()


def test_bytes_in_no_one_charset_keep_their_plain_text():
    assert decoded("“Peña” ".encode() + "Peña: $12.00".encode("cp1252"), "utf-8").endswith(" Peña: $12.00")


def test_a_declared_charset_that_is_written_in_ascii_is_still_read():
    assert decoded("【Sum】US$ 394.00".encode("iso-2022-jp"), "iso-2022-jp") == "【Sum】US$ 394.00"


@pytest.mark.parametrize("text", ["€", "·", "••••", "£ €"])
def test_signs_alone_are_read_as_written_as_in_one_encoded_word_of_a_subject(text):
    assert decoded(text.encode(), "utf-8") == text
