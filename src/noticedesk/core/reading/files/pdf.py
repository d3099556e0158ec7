"""PDFs with text, laid out as they are on the page."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import regex

from noticedesk.core.reading import limits
from noticedesk.core.reading.files.formats import UnreadableError

_PAGES = 200
_OBJECTS = 20_000
_STREAM_BYTES = 4_000_000  # of one stream, unpacked
_UNPACKED_BYTES = 20_000_000  # of all but the pictures
_PARSED_BYTES = 2_500_000  # of drawing commands and character maps, counted each time that a page uses them
_STRINGS = 10_000  # on one page
_WIDEST_GAP = 200  # spaces between two of them
_TURNS = {90: b"0 -1 1 0 0 0 cm", 180: b"-1 0 0 -1 0 0 cm", 270: b"0 1 -1 0 0 0 cm"}
_FORMS = 10  # drawn on one page
_SPREAD = 2  # With less, a cell that fills its column touches the next.
# Raised cents come out as `$1250`. Marked so, a figure that could be one is no whole token.
_MAYBE_WITH_CENTS = regex.compile(r"\$[0-9]{3,}+(?![.,][0-9])")
# On a page that raises text, they may come out on the line above instead.
_RAISES_TEXT = regex.compile(rb"[1-9][0-9.]*+\s++Ts\b")
_WHOLE_DOLLARS = regex.compile(r"\$[0-9]++(?:,[0-9]{3})*+(?!\.[0-9])")
_SHOWS_TEXT = regex.compile(rb"[)>\]]\s*+(?:T[jJ]|['\"])")
# pypdf keeps a justified line's word spacing past this, and then runs the cells of later rows together.
_RESTORES = regex.compile(rb"(?<=\s)ET\s++Q(?=\s)")
# Text that is not drawn is a scanner's guess at a picture, and may have wrong digits.
_INVISIBLE_TEXT = regex.compile(rb"(?<![0-9.])3\s++Tr\b")


def pages_in(data: bytes) -> list[str]:
    """The text of each page; empty for a scanned one."""
    import pypdf
    from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

    bounds = {name: _STREAM_BYTES for name in vars(pypdf.Configuration()) if name.endswith("maximum_output_length")}
    try:
        with pypdf.apply_configuration(
            None, **bounds, xform_maximum_invocations_per_extraction=_FORMS, jbig2dec_binary=None
        ):
            return list(_pages(pypdf.PdfReader(BytesIO(data))))
    except limits.TooLargeError:
        raise
    except LimitReachedError:
        raise limits.TooLargeError("The PDF unpacks to far more than a notice needs, so none of it was read.") from None
    except (FileNotDecryptedError, DependencyError):
        raise UnreadableError("The PDF needs a password. Open it by hand.") from None
    except Exception:  # On a damaged file, pypdf lets built-in errors of all sorts through.
        raise UnreadableError("The PDF is damaged. Open it by hand, or ask for it again.") from None


def _pages(reader: Any) -> Iterator[str]:
    forms = _check_streams(reader)
    limits.check(len(reader.pages), _PAGES, "pages")
    commands, parsed, characters = [], 0, 0
    for page in reader.pages:
        contents = page.get_contents()
        commands.append(b"" if contents is None else contents.get_data())
        strings = commands[-1].count(b"(") + commands[-1].count(b"<")
        limits.check(strings, _STRINGS, "pieces of text on a page")
        parsed += (
            len(commands[-1]) + _character_maps(page) + (0 if _SHOWS_TEXT.search(commands[-1]) else _FORMS * forms)
        )
        limits.check(parsed, _PARSED_BYTES, "bytes of drawing commands")
    for page, drawn in zip(reader.pages, commands, strict=True):
        text = "" if _INVISIBLE_TEXT.search(drawn) else _text(page, drawn)
        characters += len(text)
        limits.check(characters, limits.TEXT_CHARACTERS, "characters of text")
        yield (_WHOLE_DOLLARS if _RAISES_TEXT.search(drawn) else _MAYBE_WITH_CENTS).sub(r"\g<0>_", text)


def _text(page: Any, drawn: bytes) -> str:
    from pypdf._text_extraction._layout_mode import _fixed_width_page
    from pypdf.generic import DecodedStreamObject, NameObject

    if not _SHOWS_TEXT.search(drawn):
        # Only the plain mode looks into forms, which is where a stamped or merged page has its text.
        return str(page.extract_text())
    # No setting reaches this bound, and at pypdf's own a small page can be padded out to gigabytes.
    _fixed_width_page.WHITESPACE_LIMIT = _WIDEST_GAP
    # The layout leaves out text that is not upright, so a landscape page is turned as a viewer would turn it.
    for turn in dict.fromkeys((_TURNS.get(page.rotation % 360, b""), b"")):
        contents = DecodedStreamObject()
        contents.set_data(b"q %s\n%s\nQ" % (turn, _RESTORES.sub(rb"\g<0> 0 Tw", drawn)))
        page[NameObject("/Contents")] = contents
        if text := str(page.extract_text(extraction_mode="layout", layout_mode_scale_weight=_SPREAD)):
            return text
    return ""


def _check_streams(reader: Any) -> int:
    """Unpacks each stream once, within bounds, before anything is parsed. Gives the size of the largest form."""
    from pypdf.generic import IndirectObject, StreamObject

    places = [(number, generation) for generation, numbers in reader.xref.items() for number in numbers]
    limits.check(len(places) + len(reader.xref_objStm), _OBJECTS, "objects in a PDF")
    unpacked = largest_form = 0
    for place in places:
        stream = reader.get_object(IndirectObject(*place, reader))
        if isinstance(stream, StreamObject) and stream.get("/Subtype") != "/Image":
            size = len(stream.get_data())
            unpacked += size
            limits.check(unpacked, _UNPACKED_BYTES, "bytes in a PDF, unpacked")
            largest_form = max(largest_form, size if stream.get("/Subtype") == "/Form" else 0)
    return largest_form


def _character_maps(page: Any) -> int:
    fonts = _entry(_entry(page, "/Resources"), "/Font")
    maps = (_entry(fonts[name], "/ToUnicode") for name in fonts)
    return sum(len(found.get_data()) for found in maps if hasattr(found, "get_data"))


def _entry(holder: Any, key: str) -> Any:
    return holder[key] if key in holder else {}  # noqa: SIM401 (`get` does not follow a reference)
