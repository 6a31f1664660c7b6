"""A user's own text or Markdown file."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from lit_rl.core.errors import require
from lit_rl.io import limits
from lit_rl.io.files import as_text, read_bytes
from lit_rl.text.prose import PARAGRAPH, is_word

from .records import Document, PassageQuestion

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKDOWN = (".md", ".markdown", ".mdown")
_CODE = "fence", "code_block"
_OTHER_FORMATS = {b"%PDF-": "a PDF", b"{\\rtf": "RTF", b"PK\x03\x04": "a zip or Word file"}


def read_question(
    question: str,
    path: Path,
    encoding: str | None = None,
    note: Callable[[str], None] | None = None,
) -> PassageQuestion:
    """`encoding` and `note` are as in `as_text`."""
    require(is_word(question), "the question is empty")
    data = read_bytes(path, limits.DOCUMENT_BYTES)
    for start, kind in _OTHER_FORMATS.items():
        require(not data.startswith(start), f"{path}: is {kind}: save it as text")
    text = as_text(path, data, limits.DOCUMENT_BYTES, encoding, note)
    is_markdown = any(suffix.lower() in _MARKDOWN for suffix in path.suffixes)
    document = Document.of(text, blank_markup(text) if is_markdown else None)
    require(bool(document.sentences), f"{path}: is empty, or has no words")
    return PassageQuestion(path.name, " ".join(question.split()), document)


def blank_markup(text: str) -> str:
    """The same text at the same places, with spaces for its markup.

    A paragraph separator follows each block, so that a heading, an item or a table's row is a
    sentence of its own.

    >>> blank_markup("See **the** [desk](a.md).")
    'See   the    desk       .'
    """
    pieces, done = list[str](), 0
    for start, end in _prose(text):
        skipped = (" " * len(line) for line in text[done:start].split("\n"))
        pieces += "\n".join(skipped), text[start:end] if start < end else PARAGRAPH
        done = max(end, start + 1)
    return "".join(pieces)[: len(text)].ljust(len(text))


def _prose(text: str) -> Iterator[tuple[int, int]]:
    """The places of its text, in order, and an empty one at each block's last line feed.

    The parser gives only lines, so each piece of text is looked up after the one before it.
    """
    from markdown_it import MarkdownIt

    blocks = MarkdownIt().enable("table").disable("inline")
    inline = MarkdownIt().enable("strikethrough").disable("text_join")
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    links: dict[str, object] = {}
    at = 0
    for block in blocks.parse(text, links):
        if block.map is None or block.type not in (*_CODE, "inline", "html_block", "tr_open"):
            continue
        first, last = starts[block.map[0] + (block.type == "fence")], starts[block.map[1]] - 1
        if at > last:  # A cell of a row that was read whole.
            continue
        content = text[first:last].strip("| ") if block.type == "tr_open" else block.content
        is_code = block.type in _CODE
        pieces = content.split("\n") if is_code else _texts(inline.parseInline(content, links))
        at = max(at, first)
        for piece in pieces:
            if piece.strip() and (start := text.find(piece, at, last)) >= 0:
                yield start, (at := start + len(piece))
        yield last, last
        at = last + 1


def _texts(tokens: list["Token"]) -> Iterator[str]:
    for token in tokens:
        if token.children is not None:
            yield from _texts(token.children)
        elif token.type in ("text", "code_inline") or token.info == "escape":
            yield token.content
        elif token.info == "entity":
            yield token.markup
