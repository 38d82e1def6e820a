"""How an edge list is laid out, judged from its first rows: separator, header and columns."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from sawtree._core.input import split_row
from sawtree.graphs.source import Source, is_comment, naturals, shown

NUMBER = re.compile(r"[+-]?(?:[0-9]{1,99}(?:\.[0-9]{0,99})?|\.[0-9]{1,99})(?:[eE][+-]?[0-9]{1,2})?")

HEADER_ADVICE = "give header=True (--header) to skip it, or header=False (--no-header) to keep it"

Row = list[str]

_SAMPLE_ROWS = 200
_MOST_TITLES = 10

# In order of preference: a label is likelier to hold one of the later ones.
_SEPARATORS = "\t;|, "
_ARROWS = ("-", "--", "->", "-->", "<->", "=>", "\N{RIGHTWARDS ARROW}")

# Labels that hold commas: 3,4 or (3, 4).
_POINT = re.compile(r"-?\d+(?:,-?\d+)+|\(.*\)|\[.*\]")

# Names of the two columns, in lower case, with only their letters and digits.
_NOUN = "(?:node|vertex|id|name|label|index)*"
_END_NAMES = [
    (re.compile(f"{_NOUN}{first}{_NOUN}"), re.compile(f"{_NOUN}{second}{_NOUN}"))
    for first, second in [
        (
            "(?:source|src|from|start|origin|tail)",
            "(?:target|tgt|dst|dest|destination|to|end|head)",
        ),
        ("(?:node|vertex|id)[1a]", "(?:node|vertex|id)[2b]"),
        ("u", "v"),
        ("i", "j"),
    ]
]
_NOT_END_NAMES = ("weight", "type", "interaction")
_ROW_NUMBER_NAMES = ("", "id", "edge", "edgeid", "index", "row", "no", "unnamed0")


@dataclass
class Layout:
    separator: str = " "
    columns: tuple[int, int] = (0, 1)
    widths: range = range(2, 3)
    """How many fields a row may have."""
    header: Row = field(default_factory=list)
    """The last row above the edges."""
    sizes: list[int] = field(default_factory=list)
    """The numbers of a size line."""
    sample: list[Row] = field(default_factory=list)
    """The first edges."""
    doubt: ValueError | None = None
    """The error to raise unless a word of the first edge comes back, and so is a vertex."""
    notes: list[str] = field(default_factory=list)


def find_layout(source: Source, comments: list[str], header: bool | None) -> Layout:
    """Takes whatever stands above the first edge. `comments` have been taken already."""
    numbered = enumerate(source.peek().split("\n"), source.line + 1)
    lines = dict(islice(((n, line) for n, line in numbered if not is_comment(line)), _SAMPLE_ROWS))
    separator = _separator(list(lines.values()))
    split = {n: row for n, line in lines.items() if (row := split_row(line, separator))}
    numbers, rows = list(split), list(split.values())
    layout = Layout(separator)
    if not rows:
        return layout

    above = 0 if header is False else _rows_above(rows)
    if above is None and header is None:
        problem = f"{shown(lines[numbers[0]].strip())} could be a header or an edge"
        layout.doubt = source.error(f"{problem}; {HEADER_ADVICE}", numbers[0])
        if len(rows[0]) != len(rows[1]):
            raise layout.doubt
    above = above or int(bool(header))
    if header is not False and _is_size_line(rows[above:], comments):
        layout.sizes = naturals(rows[above])
    for number in numbers[:above]:
        layout.notes.append(f"skipped line {number}, {shown(lines[number].strip())}, as a header")
    layout.header = rows[above - 1] if above else []
    above += bool(layout.sizes)
    if above:
        source.take_while(lambda _: source.line <= numbers[above - 1])

    layout.sample = rows[above:]
    if layout.sample:
        width = len(layout.sample[0])
        if len(layout.header) == width - 1 and lines[numbers[above]].startswith('"1"'):
            layout.header.insert(0, "")  # R's write.table has no name above its row names
        commented = split_row(comments[-1].lstrip("#%"), separator) if comments else []
        layout.columns = _columns(layout.header or commented, layout.sample, separator)
        for column, name in enumerate(_plain_names(layout.header)):
            if column in layout.columns and name in _NOT_END_NAMES:
                problem = f"column {column + 1} is {name!r}; name the ends 'source' and 'target'"
                raise source.error(problem, numbers[above - 1])
        layout.widths = _widths(layout)
    return layout


def konect_kind(comments: list[str]) -> str:
    """The word "sym", "asym" or "bip", with which a KONECT file begins."""
    banner = re.match(r"%\s*(sym|asym|bip)\b", comments[0].lower()) if comments else None
    return banner[1] if banner else ""


def _is_number(field: str) -> bool:
    return bool(NUMBER.fullmatch(field))


def _is_numeric(row: Row) -> bool:
    return len(row) >= 2 and _is_number(row[0]) and _is_number(row[1])


def _separator(lines: list[str]) -> str:
    # What follows an edge, such as networkx's dictionary of attributes, says nothing.
    lines = [re.sub(r"\s(?:\{|# ).*", "", line) for line in lines]
    tables = {mark: [split_row(line, mark) for line in lines] for mark in _SEPARATORS}

    def merit(mark: str) -> tuple[bool, bool, int, bool]:
        rows = [row for row in tables[mark] if row]
        split = [row for row in rows if len(row) >= 2]
        most = 2 * len(split) >= len(rows)
        named = any(map(_named_columns, split[:_MOST_TITLES]))
        numeric = sum(map(_is_numeric, split))
        return most and named, most, numeric, bool(split)

    best = max(_SEPARATORS, key=merit)
    rows, by_blanks = [row for row in tables[best] if len(row) >= 2], tables[" "]
    if len({len(row) for row in by_blanks}) == 1 and len(by_blanks[0]) >= 2:
        mixed = best == "\t" and len(rows) < len(lines) and len(by_blanks[0]) == 2
        weights = all(" " in row[0] and _is_number(row[1]) for row in rows)  # a b 0,5
        points = all(_POINT.fullmatch(end) for row in by_blanks for end in row[:2])
        if mixed or weights or points:
            return " "
    return best


def _plain_names(row: Row) -> Row:
    return [re.sub(r"[\W_]", "", name.lower()) for name in row]


def _named_columns(row: Row) -> tuple[int, int] | None:
    names = _plain_names(row)
    for patterns in _END_NAMES:
        sources, targets = ([i for i, n in enumerate(names) if p.fullmatch(n)] for p in patterns)
        if sources and targets:
            return sources[0], targets[0]
    return None


def _shape(label: str) -> str:
    return "a" if len(label) == 1 else re.sub(r"\d+", "0", label)


def _rows_above(rows: list[Row]) -> int | None:
    """How many rows are titles or a header, or None if the first row could be either."""
    # A vertex tends to come back and a column's name does not, unless the whole header does.
    seen = Counter(field for row in set(map(tuple, rows)) for field in set(row))

    def comes_back(fields: Row) -> bool:
        return any(seen[field] > 1 for field in fields)

    for place, row in enumerate(rows[:_MOST_TITLES]):
        if (named := _named_columns(row)) and not comes_back([row[i] for i in named]):
            others = {_shape(label) for edge in rows for label in edge[:2] if edge != row}
            titled = not any(comes_back(title[:2]) for title in rows[:place])
            if titled and _shape(row[named[0]]) not in others - {"a"}:
                return place + 1
    first, rest = rows[0], rows[1:]
    if not rest or _is_numeric(first) or (len(first) >= 3 and first[1] in _ARROWS):
        return 0
    if len(first) >= 3 and not first[0]:
        return 1

    start = next((place for place, row in enumerate(rows) if _is_numeric(row)), len(rows))
    if start <= _MOST_TITLES and start < len(rows) and all(map(_is_numeric, rows[start:])):
        for row in rows[:start]:
            words = [field for field in row[:2] if not _is_number(field)]
            if len(row) == len(rows[start]) and comes_back(words):
                return 0
            if not words or (len(row) == len(rows[start]) and len(words) == 1):
                return None
        return start

    if len(first) == 1:
        return 1 if " " in first[0] else None
    if comes_back(first[:2]) and len(first) <= max(map(len, rest)):
        return 0
    weights = [row[2] for row in rest if len(row) > 2]
    if len(first) > 2 and weights and all(map(_is_number, weights)):
        return int(not _is_number(first[2]))
    shapes = {_shape(label) for row in rest for label in row[:2]}
    return 0 if _shape(first[0]) in shapes and _shape(first[1]) in shapes else None


def _is_size_line(rows: list[Row], comments: list[str]) -> bool:
    """Whether the first row has the sizes: 'EDGES N N', 'N N ENTRIES' or 'N EDGES'."""
    sizes = naturals(rows[0]) if rows else []
    edges = [naturals(row[:2]) for row in rows[1:]]
    if len(sizes) not in (2, 3) or not all(edges):
        return False
    widths = {len(row) for row in rows[1:]}
    if len(sizes) == 2:
        return bool(widths) and min(widths) > 2 and sizes[0] >= max(map(max, edges))
    kind = konect_kind(comments)
    fits = sizes[1] >= max((edge[0] for edge in edges), default=0)
    square = sizes[1] in (sizes[0], sizes[2])
    if widths == {2}:
        return square or kind == "bip"
    sized = any(naturals(comment[1:].split()) for comment in comments)
    return bool(kind) and not sized and fits and sizes[1] == sizes[2]


def _columns(names: Row, sample: list[Row], separator: str) -> tuple[int, int]:
    width = max(map(len, sample))
    if len(names) == width or (separator != " " and len(names) > width):
        if named := _named_columns(names):
            return named
        distinct = len({row[0] for row in sample}) == len(sample)
        if width >= 3 and distinct and _plain_names(names)[0] in _ROW_NUMBER_NAMES:
            return 1, 2
    return (0, 2) if len(sample[0]) >= 3 and sample[0][1] in _ARROWS else (0, 1)


def _widths(layout: Layout) -> range:
    """Rows may differ in width only if the surplus cannot be a neighbour or part of a name."""
    sample, least = layout.sample, max(layout.columns) + 1
    ends = [_is_number(row[i]) for row in sample if len(row) >= least for i in layout.columns]
    extras = [row[least] for row in sample if len(row) > least]
    if all(ends) and extras and not all(naturals([extra]) for extra in extras):
        return range(least, 2**31 - 1)
    if layout.separator != " " and len(layout.header) >= least:
        return range(least, max(len(layout.header), min(map(len, sample))) + 1)
    if not any(ends) and all(_is_number(extra) or extra.startswith("{") for extra in extras):
        return range(least, max(least, *map(len, sample)) + 1)
    return range(len(sample[0]), len(sample[0]) + 1)
