"""HTML in which it is known what a browser shows. Each number that is read must be shown, and as one number."""

import regex
from choices import Choices

from noticedesk.core.reading.blocks import flat
from noticedesk.core.reading.html import html_blocks

LONGEST = 200

SHEET = """<style>/* {old} */ @import "a.css"; .gone, #gone {display: none} u.was {text-decoration: line-through}
kbd {visibility: hidden} @media screen {.off {display: none !important}} @media print {.paper {display: none}}
.elsewhere .here {display: none} .nought {font-size: 0} i[class="past"] {display: none} .dark {background: #123}
.noted {display: none /* } */} .back {display: none} .back {display: inline}</style>"""


def _styled(*styles, tag="span"):
    return [f'<{tag} style="{style}">|</{tag}>' for style in styles]


def _tags(names):
    return [f"<{name}>|</{name}>" for name in names.split()]


def _classes(names):
    return [f'<span class="{name}">|</span>' for name in names.split()]


# Each is markup around a `|`.
INLINE = [
    *_tags("span b em font o:p"),
    *_classes("paper here back"),
    *_styled("opacity:0.9", "margin-left:-100px;padding-left:100px", "display:none;display:inline", "line-height:0"),
    '<span style="font-size:0"><span style="font-size:14px">|</span></span>',
    '<span class="nought"><span style="font:14px Arial">|</span></span>',
    '<span class="dark"><span style="color:#fff">|</span></span>',
    '<span style="color:rgb(0, 0, 0);background:rgb(255, 255, 255)">|</span>',
]
APART = [
    *_tags("div h2 blockquote pre center section fieldset legend hgroup figcaption menu dd li"),
    *_styled("display:block", "display:list-item", "display:table-cell", "display:inline-block;padding:9px"),
    *_styled("display:flex", "float:right"),
    "<br>|<br>",
    "<hr>|<hr>",
    "<dl><dt>Amount</dt><dd>|</dd></dl>",
    "<details open><summary>More</summary>|</details>",
    "<table><tr><td>|</td></tr></table>",
    "<table><tr><td>Amount</td><td>|</td></tr></table>",
    "<table><caption>|</caption><tr><td>Fee</td></tr></table>",
    "<table><tr><th>Merchant<th>Amount<th>Return code<tr><td>Birch<td>|<td>None</table>",
    '<table bgcolor="#112233"><tr><td style="color:white">|</td></tr></table>',
]
UNSEEN = [
    *_tags("s del strike kbd template dialog datalist video audio rp"),
    *_classes("gone off noted nought"),
    *_styled("display:none", "DISPLAY : NONE", "display:/**/none", "display:none!important;display:inline"),
    *_styled("visibility:hidden", "opacity:0", "opacity:0.0", "opacity:0%", "text-decoration:red line-through"),
    *_styled("font-size:0", "font-size:0.0em", "font-size:1px", "font:0/0 a", "position:absolute;left:-9999px"),
    *_styled("color:transparent", "color:rgba(0,0,0,0)", "color:white;background:#FFF", "color:#fff;background:#fff"),
    *_styled("color:rgb(1,2,3);background-color:#010203", "position:absolute;clip:rect(0,0,0,0)"),
    *_styled("max-height:0em;overflow:hidden", "height:0;overflow:hidden", "width:0px;overflow:hidden", tag="div"),
    "<span hidden>|</span>",
    '<span id="gone">|</span>',
    '<u class="was">|</u>',
    '<i class="past">|</i>',
    "<details><summary>More</summary>|</details>",
    '<table bgcolor="#ffffff"><tr><td><font color="white">|</font></td></tr></table>',
    '<table><tr style="display:none"><td>|</td></tr></table>',
]
# What is inside these may show again in a size or colour of its own, so they get only plain content.
UNDONE_INSIDE = regex.compile(r"font|color|nought")
PLAIN = ["|", "<b>|</b>", "<span><i>|</i></span>", "<div>|</div>"]
RAISED = [*_tags("sup sub"), *_styled("vertical-align:super;font-size:60%")]
BETWEEN = [" ", "&nbsp;", "\n", " Amount: $", " and ", "<img width=9 height=9>", "<s>or</s>", "<input>"]


# From the weakest to the strongest. Each finds the span in `<q id="q?"><wbr><span class="?" lang="?">`.
SELECTORS = ["[lang=?]", "span.?", "q > wbr + .?", "q span.?[lang]", "#q? span", "#q? wbr ~ .?"]
AROUND_A_RULE = ["|", "/* } */ |", "@media screen {|}", "@media print, all {|}", "</style><style>|", "<!-- | -->"]
NEVER = ["@media print {|}", "/* | */", '</style><style media="print">|</style><style>', ".absent |", "q.absent > |"]


class Page:
    """Each number is written once, in three digits, so that one which is read can be traced."""

    def __init__(self, choices):
        self._choices = choices
        self._last = 100
        self.shown, self.unseen = set(), set()
        self._rules = []
        body = self._content(0, self.shown) + "".join(self._cascade() for _ in range(choices.below(3)))
        self.markup = f"<!doctype html>{SHEET}<style>{' '.join(self._rules)}</style><body>{body}"

    def _cascade(self):
        """A number on which several rules disagree. The last of the important ones with the strongest selector wins."""
        name, ranked = f"n{self._last}", [(False, -1, 0, "inline")]
        for order in range(1 + self._choices.below(4)):
            strength, is_important = self._choices.below(len(SELECTORS)), self._choices.one_in(4)
            display, around = self._choices.of(["none", "inline"]), self._choices.of(AROUND_A_RULE + NEVER)
            rule = f"{SELECTORS[strength].replace('?', name)} {{display: {display}{' !important' * is_important}}}"
            self._rules.append(around.replace("|", rule))
            ranked += [] if around in NEVER else [(is_important, strength, order, display)]
        number = self._number(self.unseen if max(ranked)[-1] == "none" else self.shown)
        return f' and <q id="q{name}"><wbr><span class="{name}" lang="{name}">{number}</span></q> and '

    def _number(self, numbers):
        self._last += 1
        numbers.add(str(self._last))
        return str(self._last)

    def _content(self, depth, numbers):
        markup = ""
        for _ in range(self._choices.below(4) if depth < 4 else 0):
            kind = self._choices.of([None, INLINE, APART, UNSEEN, RAISED])
            wrapper = self._choices.of(kind or BETWEEN)
            inside = self.unseen if kind is UNSEEN else numbers
            if kind is None:
                markup += wrapper + self._number(numbers)
            elif kind is UNSEEN and UNDONE_INSIDE.search(wrapper):
                markup += wrapper.replace("|", self._choices.of(PLAIN).replace("|", self._number(inside)))
            elif kind is APART or wrapper.startswith(("<div", "<table", "<details")):
                # The parser would close or reopen an inline element around a block, and so move its text.
                markup += f"<section>{wrapper.replace('|', self._content(depth + 1, inside))}</section>"
            else:
                markup += wrapper.replace("|", self._content(depth + 1, inside))
        return self._number(numbers) + markup


def check(data):
    page = Page(Choices(data))
    text = " ".join(map(flat, html_blocks(page.markup)))
    numbers = set(regex.findall(r"[0-9]+", text))
    assert not numbers & page.unseen, f"unseen text was read: {page.markup!r} gave {text!r}"
    assert numbers <= page.shown, f"digits were joined: {page.markup!r} gave {text!r}"
    assert numbers == page.shown, f"shown text was lost: {page.markup!r} gave {text!r}"
