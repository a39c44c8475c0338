"""Where in a JSON document its rows are."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tonemeter.errors import DataError
from tonemeter.files.detection.columns import is_text_name, listed, match_column, richness
from tonemeter.files.fields import SAMPLE_ROWS, Sample, at_path, first_step
from tonemeter.files.options import ReadOptions

WHOLE = "."  # the path of the document itself

_STATUS_NAMES = "message", "description"  # an API's answer has these beside its rows


def find_rows(objects: list[Any], options: ReadOptions, root: str = "") -> str:
    """The path from some objects to the rows. It is empty if they are the rows themselves."""
    if options.sheet:
        path = options.sheet.removeprefix(WHOLE)
        if not at_path(objects, path):
            choices = listed([WHOLE, *_lists(objects)])
            raise DataError(f"--sheet: there are no rows at {path}. The choices are {choices}.")
        return path
    lists = {f"{root}.{path}".lstrip("."): rows for path, rows in _lists(objects).items()}
    merits = {path: _merit(rows, path, options) for path, rows in lists.items()}
    best = max(merits.values(), default=0)
    own = _own_merit(objects, root, options, beside_rows=best > 0)
    if not lists or (own and (len(objects) > 1 or own > best)):
        return root
    likely = [path for path in lists if merits[path] == best]
    depth = min(path.count(".") for path in likely)
    likely = [path for path in likely if path.count(".") == depth]
    if own == best > 0:
        likely.append(root or WHOLE)
    if len(likely) > 1 and best:
        raise DataError(
            f"The rows could be at {' or '.join(map(repr, likely[:30]))}. "
            f"Choose one, as in --sheet {shlex.quote(likely[0])}."
        )
    is_clear = best or (len(objects) == len(likely) == 1)
    return find_rows(lists[likely[0]], options, likely[0]) if is_clear else root


def _lists(objects: list[Any]) -> dict[str, list[Any]]:
    """The items of each list of objects that is within no other; in a lone one, of cells too."""
    found = defaultdict[str, list[Any]](list)

    def search(path: str, value: Any) -> None:
        if isinstance(value, dict):
            for key, item in value.items():
                search(f"{path}.{key}" if path else key, item)
        elif isinstance(value, list) and value:
            is_cells = type(value[0]) is list or (type(value[0]) is str and is_text_name(path))
            if isinstance(value[0], dict) or (is_cells and len(objects) == 1):
                found[path] += value[:SAMPLE_ROWS]

    for item in objects[:SAMPLE_ROWS]:
        search("", item if isinstance(item, dict) else None)
    return found


def _merit(objects: list[Any], root: str, options: ReadOptions) -> int:
    """The best of these objects and of any lists within them."""
    deeper = (_merit(rows, f"{root}.{path}", options) for path, rows in _lists(objects).items())
    return max([_own_merit(objects, root, options, beside_rows=False), *deeper])


def _own_merit(objects: list[Any], root: str, options: ReadOptions, beside_rows: bool) -> int:
    """3 if they have the field that was chosen, 2 one with a text's name, and 1 any with prose."""
    rows = [as_row(item) for item in objects[:SAMPLE_ROWS]]
    names = dict.fromkeys(name for row in rows for name in row)
    sample = Sample.of(((name, [row.get(name) for row in rows]) for name in names), root)
    fields = {
        name: values
        for name, values in sample.of_each_row.items()
        if not (beside_rows and _is_status(name, values, rows))
    }
    chosen = (name for name in options.text_columns if not name.isdigit())
    if any(match_column(sample, name) in fields for name in chosen):
        return 3
    if any(is_text_name(name) and richness(values) for name, values in fields.items()):
        return 2
    is_lone = beside_rows and len(rows) == 1
    cells = (cell for values in fields.values() for cell in values if isinstance(cell, str))
    return int(not is_lone and any(cell.count(" ") > 1 for cell in cells))


def _is_status(name: str, values: list[Any], rows: list[dict[str, Any]]) -> bool:
    is_list = len(values) > len(rows)
    return is_list or (name.rpartition(".")[2] in _STATUS_NAMES and len(set(values)) == 1)


def as_row(item: Any) -> dict[str, Any]:
    if isinstance(item, list):
        return {f"column_{number}": cell for number, cell in enumerate(item, 1)}
    return item if isinstance(item, dict) else {"text": item}


def rows_at(value: Any, path: str, is_one_of_many: bool) -> Iterator[Any]:
    """Rows that lie within each of many objects gain that object's other values."""
    if isinstance(value, list) and not path:
        yield from value
    elif isinstance(value, list):
        yield from (row for item in value for row in rows_at(item, path, True))
    elif not path:
        yield from [] if value is None else [value]
    elif isinstance(value, dict) and (step := first_step(value, path)):
        key, rest = step
        others = {f"parent.{k}": v for k, v in value.items() if k != key and is_one_of_many}
        rows = rows_at(value[key], rest, False)
        yield from (others | as_row(row) if others else row for row in rows)
