"""Whether a reviewer's quote is really in what was asked for."""

import re

SHORTEST_QUOTE = 8  # characters; less than that is found in any request


def quotes(words: str, text: str) -> bool:
    """Tell whether the text has these words, whatever its line breaks, quotation marks and capitals."""
    wanted = _bare(words).strip(".,;:")
    return len(wanted) >= SHORTEST_QUOTE and wanted in _bare(text)


def _bare(text: str) -> str:
    return re.sub("[\\s|*`'\"\u2018\u2019\u201c\u201d]", "", text).casefold()
