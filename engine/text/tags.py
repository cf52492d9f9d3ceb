"""What HTML's tags mean for a sentence, and how a reader pairs them."""

from collections import Counter
from collections.abc import Callable

from tunegate.core.errors import TunegateError
from tunegate.engine.text.passage import CLOSE, OPEN, Piece, verbatim

MOST_NESTING = 200

TAG = (
    r"<(?P<closing>/)?(?P<tag>[^\W\d][\w:.-]*+|\d{1,3}(?=/?>))"
    r"""(?P<attributes>[\s/](?:[^<>=]++|=\s*+(?:"[^"]{0,1000000}+"|'[^']{0,1000000}+')?)*+)?>"""
)
OPTED_OUT = r"""(?i:(?<![\w-])(?:translate\s*=\s*["']?no|translatable="false|class=[^=<>]*\bnotranslate)\b)"""
INLINE = frozenset(
    "a abbr b bdi bdo big cite data del dfn em font i ins label mark q s small span strike strong time u".split()
)
BLOCKS = frozenset(
    "address article aside base blockquote body br button caption center col colgroup dd details dialog div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link main meta"
    " nav noscript ol optgroup option p pre rp rt script section select source style summary table tbody td"
    " template textarea tfoot th thead title tr track ul".split()
)
VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
UNTRANSLATED = frozenset("code kbd math pre samp script style sub sup svg textarea tt var".split())


class Pairing:
    """Collects pieces. An opener becomes `OPEN` only once it is closed, and is otherwise left as it came."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self._open: list[tuple[str, int, str]] = []
        self._names: Counter[str] = Counter()

    def is_open(self, name: str) -> bool:
        return self._names[name] > 0

    def open(self, name: str, raw: str, unpaired: Piece) -> None:
        self._open.append((name, len(self.pieces), raw))
        self._names[name] += 1
        self.pieces.append(unpaired)

    def close(self, name: str, raw: str, unpaired: Piece) -> None:
        if not self.is_open(name):
            self.pieces.append(unpaired)
            return
        self.give_up(lambda other: other != name)
        _, place, opener = self._open.pop()
        self._names[name] -= 1
        self.pieces[place] = verbatim(OPEN, opener)
        self.pieces.append(verbatim(CLOSE, raw))

    def give_up(self, on: Callable[[str], bool]) -> None:
        while self._open and on(self._open[-1][0]):
            self._names[self._open.pop()[0]] -= 1


def check_nesting(depth: int) -> None:
    if depth > MOST_NESTING:
        raise TunegateError(f"The markup is nested deeper than the limit of {MOST_NESTING}.")
