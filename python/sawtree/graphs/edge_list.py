"""Edge lists: one edge to a row, with any labels."""

import heapq
import re
from array import array
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from sawtree._blocks import blocks
from sawtree._core.input import COMMENT_ROW, MISSING_END, UNCLOSED_QUOTE, LabelScanner
from sawtree.graphs.graph import Graph, counted, simple_graph
from sawtree.graphs.labels import (
    Ends,
    Labels,
    TextLabels,
    ascending,
    compact,
    order_of_appearance,
    rank_integers,
    renumber,
    translate,
)
from sawtree.graphs.layout import HEADER_ADVICE, NUMBER, find_layout, konect_kind
from sawtree.graphs.resemblance import (
    has_ends_in_third_column,
    is_adjacency,
    lists_neighbours,
    lookalikes,
)
from sawtree.graphs.source import Source, is_comment, naturals, shown

# These find a line that is no integer of 64 bits, and one that is no number.
_NO_INTEGER = re.compile("^(?!-?[0-9]{1,18}$).", re.MULTILINE)
_NO_NUMBER = re.compile(f"^(?!{NUMBER.pattern}$).", re.MULTILINE)

_MOST_IN_A_TUPLE = 100_000

_SNAP_SIZES = re.compile(r"#\s*nodes:\s*([0-9]{1,99}),?\s+edges:\s*([0-9]{1,99})", re.IGNORECASE)

_VERTEX_COUNT = re.compile(r"#\s*n\s*=\s*([0-9]{1,99})", re.IGNORECASE)

# Lines that begin with # and are no comments: two hashtags, or a spreadsheet's failed formula.
_FALSE_COMMENT = re.compile(r"#\w+[ \t,;|]+#\w|#N/A|#[A-Z/0]+[!?][,;\t]")

# Among numbers, these are a missing value or a spreadsheet's last row.
_NOT_VERTICES = re.compile(r"n/?a|nan|-?inf|null|none|\\n|[?-]|#.*|total:?|sum:?", re.IGNORECASE)

_HASH_ADVICE = "a line that begins with # or % is a comment; quote such labels and delete comments"


def read_edge_list(source: Source, header: bool | None) -> Graph:
    comments = source.take_while(is_comment)
    for line, comment in enumerate(comments, 1):
        _check_comment(source, comment, line)
    return _EdgeList(source, [comment for comment in comments if comment], header).graph()


def _check_comment(source: Source, comment: str, line: int) -> None:
    if _FALSE_COMMENT.match(comment):
        raise source.error(f"{shown(comment)} looks like an edge, but {_HASH_ADVICE}", line)


class _EdgeList:
    def __init__(self, source: Source, comments: list[str], header: bool | None) -> None:
        self._source = source
        self._comments = comments
        self._header = header
        self._layout = find_layout(source, comments, header)
        self._notes = self._layout.notes
        self._first_line = source.line + 1
        self._skipped = array("q")  # the lines among the edges that hold none
        self._later_comments = 0
        self._ends: Ends = np.empty(0, np.uint32)

    def graph(self) -> Graph:
        labels = self._number_vertices()
        if self._layout.doubt:
            words = [v for v in self._ends[:2].tolist() if not NUMBER.fullmatch(str(labels[v]))]
            if not any(word in self._ends[2:] for word in words):
                raise self._layout.doubt
        if self._header is None:
            self._refuse_other_tables(labels)
        labels = self._apply_sizes(labels)
        if not len(self._ends):
            self._notes.append("the file lists no edges")
        if self._later_comments:
            self._notes.append(
                f"skipped {counted(self._later_comments, 'comment')} among the edges"
            )
        return simple_graph(labels, self._ends, self._notes)

    def _scan(self) -> tuple[Ends, str]:
        """Two codes for each edge, and the words that the negative codes stand for."""
        layout, source = self._layout, self._source
        scanner = LabelScanner(layout.separator, *layout.columns)
        codes = array("i")
        widest, narrowest = 0, layout.widths.stop
        for first, text in source.blocks():
            widths, block = scanner.scan(text)
            edge = (widths >= layout.widths.start) & (widths < layout.widths.stop)
            if not edge.all():
                lines = text.split("\n")
                for row in np.flatnonzero(~edge & (widths != 0)).tolist():
                    if widths[row] != COMMENT_ROW:
                        raise self._bad_row(first + row, lines[row], widths[row])
                    _check_comment(source, lines[row], first + row)
                    self._later_comments += 1
                self._skipped.extend((first + np.flatnonzero(~edge)).tolist())
            widest = max(widest, widths.max())
            narrowest = widths[:-1].min(initial=narrowest, where=edge[:-1])
            if source.unterminated and 0 < widths[-1] < narrowest <= widest:
                raise source.error("the last row is short and has no line end; it is cut short")
            codes.frombytes(block.tobytes())
        if widest > 2:
            used = " and ".join(str(column + 1) for column in layout.columns)
            self._notes.append(f"read the edges from columns {used}, and ignored the others")
        return np.frombuffer(codes, np.uint32), scanner.words()

    def _bad_row(self, line: int, text: str, width: int) -> ValueError:
        if width == UNCLOSED_QUOTE:
            problem = "opens a quote that it does not close"
        elif width == MISSING_END:
            separator = self._layout.separator.replace(" ", "blanks")
            problem = f"lacks one end of an edge (the rows are split at {separator!r})"
        else:
            problem = (
                f"has {width} fields, unlike the first rows; quote a label that holds the "
                "separator, write one edge to a row, or give format if this is no edge list"
            )
        cut = "; the file may be cut short" if line == self._source.line else ""
        return self._source.error(f"{shown(text.strip())} {problem}{cut}", line)

    def _line(self, row: int) -> int:
        line = self._first_line + row
        for skipped in self._skipped:
            line += skipped <= line
        return line

    def _line_of_vertex(self, vertex: int) -> int:
        return self._line(int((self._ends == vertex).argmax()) // 2)

    def _number_vertices(self) -> Labels:
        ends, text = self._scan()
        self._ends = ends
        ids = rank_integers(ends.view(np.int32), ends)
        if not text:
            return ascending(ids)
        if (values := _as_integers(text, ids)) is not None:
            renumber(ends, values.argsort())
            return ascending(np.sort(values))

        order = order_of_appearance(ends, len(ids))
        renumber(ends, order)
        names = _spell(ids[order], text)
        if all(map(NUMBER.fullmatch, names)):
            return self._from_numbers(tuple(names))
        self._check_words(names)
        return names if len(names) > _MOST_IN_A_TUPLE else tuple(names)

    def _from_numbers(self, names: tuple[str, ...]) -> Labels:
        """Whole numbers as integers, however they are written, unless two would become one."""
        vertices: dict[Decimal, int] = {}
        for vertex, name in enumerate(names):
            if (twin := vertices.setdefault(Decimal(name), vertex)) != vertex:
                both = f"{shown(names[twin])} and {shown(name)}"
                if not (name + names[twin]).isdigit():
                    problem = f"{both} could be one vertex or two; write each label in one way"
                    raise self._source.error(problem, self._line_of_vertex(vertex))
                self._notes.append(f"kept the labels as text, so {both} are different vertices")
                return names
        if any(value != value.to_integral_value() for value in vertices):
            self._notes.append("kept the labels as text: some are not whole numbers")
            return names
        values = [int(value) for value in vertices]
        # One sort of them all would not hear Ctrl-C.
        runs = (sorted(range(len(values))[b], key=values.__getitem__) for b in blocks(len(values)))
        order = list(heapq.merge(*runs, key=values.__getitem__))
        renumber(self._ends, np.array(order, np.intp))
        return compact(values[vertex] for vertex in order)

    def _check_words(self, names: TextLabels) -> None:
        """Looks for labels that are more likely to be accidents than vertices."""
        layout = self._layout
        titles = [t for i, t in enumerate(layout.header) if i in layout.columns and not t.isdigit()]
        commented = bool(self._comments or self._later_comments)
        numbers = sum(map(str.isdecimal, names))
        mostly_numbers = len(names) - numbers <= min(numbers - 1, 3)
        for vertex, name in enumerate(names):
            if name in titles and (self._header is None or mostly_numbers):
                problem = f"is in the header too; delete a repeated header, or {HEADER_ADVICE}"
            elif commented and name[0] in "#%":
                problem = f"is a label, but {_HASH_ADVICE}"
            elif mostly_numbers and _NOT_VERTICES.fullmatch(name):
                problem = "is no vertex number; delete the row, or complete it"
            elif mostly_numbers and name[:-1].isdecimal() and name[-1] in ",;:":
                problem = "ends in a separator; use the same one in every row"
            else:
                continue
            raise self._source.error(f"{shown(name)} {problem}", self._line_of_vertex(vertex))

        if len(names) / 2 < numbers < len(names):
            vertex = next(v for v, name in enumerate(names) if not name.isdecimal())
            where = f"line {self._line_of_vertex(vertex)} has {shown(names[vertex])}"
            self._notes.append(f"kept the labels as text, because {where}")
        if twins := lookalikes(names):
            self._notes.append(f"{twins} look alike, and are different vertices")

    def _refuse_other_tables(self, labels: Labels) -> None:
        """Some tables of numbers show that they are no edge list only by their length."""
        sample, rows = self._layout.sample, len(self._ends) // 2
        if not sample or self._layout.sizes:
            return
        width = len(sample[0])
        if width - rows in (0, 1) and rows >= 3 and is_adjacency([r[-rows:] for r in sample]):
            problem = "this looks like an adjacency matrix; load it for Graph.from_adjacency"
        elif rows == 2 and width > 4 and all(map(naturals, sample)):
            problem = "this looks like edges in columns; write one edge to a row"
        elif not self._layout.header and lists_neighbours(sample):
            problem = "this looks like lists of neighbours; write one edge to a row"
        elif not self._layout.header and has_ends_in_third_column(sample, self._layout.columns):
            problem = "column 3 seems to hold vertices; add a header with 'source' and 'target'"
        elif self._could_be_sizes(naturals(sample[0]), labels):
            first = shown(" ".join(sample[0]))
            problem = f"{first} could be the numbers of vertices and edges; {HEADER_ADVICE}"
            raise self._source.error(problem, self._line(0))
        else:
            return
        advice = "or give header=False (--no-header) if every row is an edge"
        raise self._source.error(f"{problem}, {advice}", self._line(0))

    def _could_be_sizes(self, first: list[int], labels: Labels) -> bool:
        rest = self._ends[2:]
        if self._layout.header or not first or not len(rest) or first[-1] != len(rest) // 2:
            return False
        largest = labels[int(rest.max())]
        fits = isinstance(largest, int) and largest <= first[0]
        return fits and (len(first) == 2 or (len(first) == 3 and first[0] == first[1]))

    def _apply_sizes(self, labels: Labels) -> Labels:
        """Checks the sizes that the file declares, and adds the isolated vertices among them."""
        source, rows, kind = self._source, len(self._ends) // 2, konect_kind(self._comments)
        sizes, skipped = self._layout.sizes, naturals(self._layout.header)
        if not sizes and len(skipped) in (2, 3) and skipped[-1] == rows and skipped[0] > 1:
            sizes = skipped
        for comment in self._comments:
            if kind and not sizes:
                sizes = naturals(comment[1:].split())[:3]
            if snap := _SNAP_SIZES.match(comment):
                source.check_size(int(snap[1]), 1)
                if rows < int(snap[2]) or rows > 2 * int(snap[2]):  # some count each edge once
                    source.check_count(int(snap[2]), rows, "edges")
                if int(snap[1]) != len(labels):
                    named = f"kept the {len(labels)} that the edges name"
                    self._notes.append(f"the header declares {snap[1]} vertices; {named}")

        if len(sizes) == 2 or (len(sizes) == 3 and not kind and sizes[0] == sizes[1]):
            sizes = [sizes[-1], sizes[0]]
        if sizes:
            source.check_count(sizes[0], rows, "edges")
        if kind == "bip":
            return self._split_sides(labels, sizes[1:])
        counts = [int(found[1]) for found in map(_VERTEX_COUNT.fullmatch, self._comments) if found]
        vertices = next(iter(sizes[1:] or counts), len(labels))
        if vertices == len(labels):
            return labels
        start = 0 if labels and labels[0] == 0 else 1
        return self._fill(labels, self._ends, range(start, start + vertices))

    def _fill(self, labels: Labels, ends: Ends, declared: range) -> range:
        """Numbers `ends` by their places among the declared vertices."""
        self._source.check_size(declared.stop - declared.start, self._first_line - 1)
        used = np.flatnonzero(np.bincount(ends, minlength=len(labels))).tolist()
        numbers = np.zeros(len(labels), np.uint32)
        for vertex in used:
            if not isinstance(label := labels[vertex], int) or label not in declared:
                problem = f"vertex {label!r:.40} is not among the {len(declared)} that are declared"
                raise self._source.error(problem, self._line_of_vertex(vertex))
            numbers[vertex] = label - declared.start
        translate(ends, numbers)
        return declared

    def _split_sides(self, labels: Labels, sizes: list[int]) -> Labels:
        """KONECT numbers each side of a bipartite graph from 1."""
        names: list[str] = []
        for side, letter in enumerate("LR"):
            ends = self._ends[side::2]
            if len(sizes) == 2:
                names_here = list(self._fill(labels, ends, range(1, sizes[side] + 1)))
            else:
                names_here = [labels[vertex] for vertex in rank_integers(ends, ends).tolist()]
            ends += len(names)
            names += (f"{letter}{name}" for name in names_here)
        self._notes.append("the graph is bipartite: its sides are labelled L1, L2, ... and R1, ...")
        return tuple(names)


def _as_integers(words: str, ids: NDArray[np.integer]) -> NDArray[np.int64] | None:
    """The integers that ascending codes stand for, if machine numbers can show them distinct."""
    if not _NO_INTEGER.search(words):
        values = np.fromstring(words, np.int64, sep="\n")
    elif not _NO_NUMBER.search(words):
        reals = np.fromstring(words, sep="\n")
        if abs(reals).max() >= 2**53 or (reals != reals.round()).any():
            return None
        values = reals.astype(np.int64)
    else:
        return None
    values = np.concatenate((values[::-1], ids[len(values) :]))
    return values if np.diff(np.sort(values)).all() else None


def _spell(ids: NDArray[np.integer], words: str) -> TextLabels:
    """The labels of codes that are in order of appearance, as the words are."""
    words = words.replace('""', '"')
    if ids.max() >= 0:
        lines = iter(TextLabels(words))
        words = "".join(
            "".join(f"{next(lines) if code < 0 else code}\n" for code in ids[block].tolist())
            for block in blocks(len(ids))
        )
    return TextLabels(words)
