"""The fusion's ranks beside those of its inputs."""

import plotly.graph_objects as go

from ...analysis.fusion.fuse import Fusion
from ..plotting import draw
from ..searches.figures import searches


@draw.register
def ranks(fusion: Fusion) -> go.Figure:
    return searches(fusion.ranks)
