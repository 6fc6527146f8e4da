"""Isolating users' text in all that the server sends a page to show.

Ids, values and stores come back to the server and must still name the data, so they stay as they are.
"""

import json
import re
from typing import Any

from flask import Response

from ..analysis.wording import isolated

SHOWN = {"children", "label", "title", "placeholder", "description", "error", "headerName", "aria-label", "alt"}
UNTOUCHED = {"id", "value", "data", "figure"}  # `plotting.text` has seen to figures
CHOOSERS = ("Select", "MultiSelect", "SegmentedControl")
# A right-to-left letter or a control of direction, escaped or in UTF-8. Most answers have none, and are not parsed.
SUSPECT = re.compile(rb"\\u(?:0[5-8]|202[a-e]|206[6-9]|f[b-e])|[\xd6-\xe0\xef]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]")


def isolate_answer(response: Response) -> Response:
    """Apply `isolated` to the shown text of a callback's or a route's answer. A download is data, and is left."""
    is_for_page = response.is_json and not response.is_streamed and "Content-Disposition" not in response.headers
    if is_for_page and SUSPECT.search(response.get_data()):
        response.set_data(json.dumps(_isolated(response.get_json(), is_shown=False), separators=(",", ":")))
    return response


def _isolated(part: Any, is_shown: bool) -> Any:
    if isinstance(part, str):
        return isolated(part) if is_shown else part
    if isinstance(part, list):
        return [_isolated(item, is_shown) for item in part]
    if not isinstance(part, dict):
        return part
    if part.get("type") in CHOOSERS and "props" in part:
        part["props"]["data"] = list(map(_option, part["props"].get("data", [])))
    if "rowData" in part:
        part["rowData"] = [{key: _isolated(cell, True) for key, cell in row.items()} for row in part["rowData"]]
    return {key: item if key in UNTOUCHED else _isolated(item, key in SHOWN) for key, item in part.items()}


def _option(option: Any) -> Any:
    """An option that is given as text alone is both value and label, and only the label may change."""
    return _isolated({"value": option, "label": option} if isinstance(option, str) else option, is_shown=False)
