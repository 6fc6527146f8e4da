"""The map of adjusted FMRs between groups."""

import plotly.graph_objects as go

from ...analysis.covariates.false_matches.group_map import GroupMap
from ..groups.figures import map_of_groups
from ..plotting import draw
from ..wording import spoken


@draw.register
def plot(groups: GroupMap) -> go.Figure:
    rows = groups.table
    # Where nothing matched, the model's rate is mostly its prior's.
    cells = rows.assign(fmr=rows["rate"].where(rows["false_matches"] > 0, 0), non_mated=rows["pairs"])
    return map_of_groups(cells, f"Adjusted FMR between groups of {spoken(groups.covariate)}")
