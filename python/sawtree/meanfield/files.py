"""Reading a sample from a text, CSV or .npy file."""

import csv
import io
import os
import re
import sys
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawtree._arguments import whole_number
from sawtree._blocks import in_blocks
from sawtree.meanfield.arguments import vertices
from sawtree.meanfield.law import Integers
from sawtree.meanfield.samples import (
    checked_dimers,
    dimer_numbers,
    from_printed,
    not_a_dimer_number,
)

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE | re.ASCII)

_SPREADSHEET_ERROR = r"#(N/A|[A-Z/0]+[!?])"
_COMMENT = re.compile(rf"(^|\s)(?!{_SPREADSHEET_ERROR})#.*")

# What is neither a title nor a column's name: a number, even a damaged or a missing one.
_DATUM = re.compile(
    rf"[-+.,'\s]*(\d[^a-z]*([a-z][^a-z]*)?|n/?a|nan|inf|null|none)|{_SPREADSHEET_ERROR}",
    re.IGNORECASE,
)

# Lines repeat, so this many are remembered instead of being parsed again.
_REMEMBERED_LINES = 2**17


def read_samples(
    path: str | os.PathLike[str],
    n: int,
    *,
    densities: bool = False,
    column: str | int | None = None,
) -> Integers:
    """The dimer numbers in a text, CSV or .npy file. The path "-" is standard input.

    With `densities`, the file holds monomer densities. Of several columns, `column` picks one by
    its name in the header or by its number, from 1.
    """
    n = vertices(n)
    if column is not None and not isinstance(column, str):
        column = str(whole_number("column", column, least=1))
    try:
        if Path(path).suffix.lower() == ".npy":
            return _read_array(Path(path), n, densities, column)
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
        return _read_text(enumerate(lines, 1), n, densities, column)
    except UnicodeDecodeError:
        raise ValueError(f"{path}: not UTF-8 text; save it as UTF-8 text or CSV, or .npy") from None
    except (ValueError, EOFError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _read_array(path: Path, n: int, densities: bool, column: str | None) -> Integers:
    table: NDArray[Any] = np.lib.format.open_memmap(path, mode="r")
    if table.ndim == 2 and (column is not None or min(table.shape) > 1):
        table = table[:, _pick([], table.shape[1], column)]
    elif column is not None:
        _pick([], 1, column)
    if table.dtype.kind not in "iuf":
        raise ValueError(f"the array must hold numbers, not {table.dtype}")
    if densities:
        return dimer_numbers(table, n)
    return in_blocks(np.asarray, checked_dimers(table, n), np.int64)  # lets go of the file


def _read_text(
    lines: Iterator[tuple[int, str]], n: int, densities: bool, column: str | None
) -> Integers:
    cells, first_lines, codes = _distinct_cells(lines, column)

    def place(index: int) -> str:
        return f"line {first_lines[index]}"

    numbers = []
    for index, cell in enumerate(cells):
        # No density has a thousands separator, so its comma is a decimal one.
        text = cell.replace(",", ".") if densities else cell
        if not _NUMBER.fullmatch(text):
            problem = f"{cell[:40]!r} is not a plain number" if cell else "the value is missing"
            raise ValueError(f"{place(index)}: {problem}")
        number = Decimal(text)
        if not densities and not (0 <= number <= n // 2 and number % 1 == 0):
            raise ValueError(f"{place(index)}: {not_a_dimer_number(number, n)}")
        numbers.append(number)
    dimers = from_printed(numbers, n, place) if densities else np.array(numbers, np.int64)
    if cells[0] == "0" and first_lines[0] == 1 and _first_stands_apart(dimers, codes):
        raise ValueError(
            "line 1: 0 could be a draw far from all others, or pandas' name for the column; "
            "delete it, or keep it under a header line"
        )
    return dimers[codes]


def _first_stands_apart(dimers: Integers, codes: Integers) -> bool:
    alone = len(dimers) > 1 and np.count_nonzero(codes == 0) == 1
    return bool(alone and np.abs(dimers[1:] - dimers[0]).min() > 2)


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    """A space stands for any run of white space."""

    def cells(self, line: str) -> list[str]:
        """A line's cells, without a comment or empty cells at its end."""
        line = _COMMENT.sub("", line).rstrip()
        if line == '""':  # how a missing value is saved in a single column
            return [""]
        if self.delimiter == " ":
            line = " ".join(line.split())
        rows = csv.reader([line], delimiter=self.delimiter, skipinitialspace=True)
        cells = [cell.strip() for cell in next(rows)]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    @classmethod
    def of(cls, line: str) -> "_Layout":
        bare = re.sub(r'"[^"]*"|\s#.*', "", line).strip()
        return cls(next((mark for mark in "\t;," if mark in bare or line.startswith(mark)), " "))


def _preamble(lines: Iterator[tuple[int, str]]) -> tuple[tuple[int, str], _Layout, list[str]]:
    """Reads past titles and the header: the first line of data, its layout, the columns' names."""
    header, header_number, comment = "", 0, ""
    for number, line in lines:
        layout = _Layout.of(line)
        row = layout.cells(line)
        if not row:
            comment = line.strip().removeprefix("#") or comment
            continue
        # Among words, a number may be part of a title. pandas calls a nameless column 0.
        check = all if layout.delimiter == " " else any
        is_data = check(map(_DATUM.fullmatch, row)) or _NUMBER.fullmatch(row[0])
        if is_data and row != ["", "0"]:
            break
        header, header_number = line, number
    else:
        raise ValueError("the sample is empty: no line holds numbers")

    names = layout.cells(header or comment)
    if names == [""]:
        raise ValueError(f"line {header_number}: the value is missing")
    if layout.delimiter == " " and len(names) != len(row):
        if header_number == number - 1 and header and any(map(_NUMBER.fullmatch, names)):
            raise ValueError(
                f"line {header_number}: {header.strip()[:40]!r} could be a title or a draw; "
                "start a title with #"
            )
        names = [" ".join(names)] if len(row) == 1 and names else []
    return (number, line), layout, names


def _distinct_cells(
    lines: Iterator[tuple[int, str]], column: str | None
) -> tuple[list[str], list[int], Integers]:
    """The column's distinct cells, the line where each first is, and the index of every row's."""
    first, layout, names = _preamble(lines)
    row = layout.cells(first[1])
    second = next((pair for pair in lines if layout.cells(pair[1])), None)
    if second is None and column is None and len(names) < 2:
        return row, [first[0]] * len(row), np.arange(len(row))

    width = max(len(row), len(names))
    picked = _pick(names, width, column)
    indices: dict[str, int] = {}
    remembered: dict[str, int] = {}
    first_lines: list[int] = []
    codes = array("q")
    for number, line in chain([first], [second] if second else [], lines):
        code = remembered.get(line)
        if code is None:
            if not (row := layout.cells(line)):
                continue
            if len(row) > width or (layout.delimiter == " " and len(row) < width):
                raise ValueError(f"line {number}: {len(row)} columns, where there were {width}")
            code = indices.setdefault(row[picked] if picked < len(row) else "", len(indices))
            if code == len(first_lines):
                first_lines.append(number)
            if len(remembered) < _REMEMBERED_LINES:
                remembered[line] = code
        codes.append(code)
    return list(indices), first_lines, np.frombuffer(codes, np.int64)


def _pick(names: list[str], width: int, column: str | None) -> int:
    """The index of the column to read."""
    if column is None:
        # pandas and R write the row numbers first, under no name.
        if width == 1 or (width == len(names) == 2 and not names[0]):
            return width - 1
        problem = f"there are {width} columns (or decimal commas, which must become points)"
    else:
        matches = [i for i, name in enumerate(names) if name.lower() == column.strip().lower()]
        if len(matches) == 1:
            return matches[0]
        if column.isdecimal() and 1 <= int(column) <= width:
            return int(column) - 1
        problem = f"{len(matches) or 'no'} columns are called {column!r}"
    by_name = f", or by name from {names[:20]}" if names else ""
    raise ValueError(f"{problem}: pick a `column` by number from 1 to {width}{by_name}")
