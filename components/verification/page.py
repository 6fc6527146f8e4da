"""The error rates of one-to-one comparison, on a choice of axes."""

from dataclasses import replace

from ...analysis.registry import ANALYSES
from ...analysis.shared_settings import Targets
from .. import controls
from ..cards import Detail, Part
from ..exhibit import exhibits
from ..page import Page
from ..view import View
from ..widgets import section
from .exhibits import operating_points, trade_off

SCALES = {"probit": "DET", "log": "DET, log axes", "roc": "ROC"}


def content(view: View) -> list[Part]:
    rates = view.result("verify")
    _, by_threshold, points, summaries = exhibits(rates)
    pairs, usual = min(algorithm.counts.non_mated for algorithm in rates.algorithms), Targets.about("fmr").usual
    supported = tuple(fmr for fmr in usual if fmr * pairs >= 1) or usual[:1]
    others = view.result("verify", fmr=supported, fnmr=(), threshold=(), bootstrap=0)
    return [
        section("One-to-one comparison", controls.shown(view, "scale", SCALES)),
        Detail([trade_off(rates, view.shown("scale", list(SCALES))), by_threshold]),
        replace(points, tables=[*points.tables, operating_points("At the usual target FMRs", others, "folded")]),
        summaries,
    ]


TABS = {"rates": replace(Page.of(ANALYSES["verify"]), content=content)}
