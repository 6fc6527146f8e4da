"""The addresses of release 0.1.0, which bookmarks still hold, in today's keys."""

from collections.abc import Mapping
from typing import Any

from ..analysis import report_settings

RENAMED = {"group": "groups", "show_condition": "condition", "show_rule": "fusion_rule"}


def upgraded(address: Mapping[str, Any]) -> dict[str, Any]:
    settings = {RENAMED.get(key, key): "" if value == "*" else value for key, value in address.items()}
    if settings.pop("strangers", None) == "all":
        settings["without_mates"] = "yes"
    if settings.keys() & {"miss_cost", "false_match_cost"}:
        settings["costs"] = f"{settings.pop('miss_cost', 1)}; {settings.pop('false_match_cost', 1)}"
    if settings.get("selected") == "1":
        settings["selected"] = str(settings.get("formula", "")).partition("~ ")[2].split(" + ")
    if isinstance(sections := settings.get("sections"), str) and "," in sections:
        settings["sections"] = sections.split(",")
    return report_settings.upgraded(settings)
