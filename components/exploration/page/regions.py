"""How LRPCA sees a face: the chip, its regions and their leading components (Givens et al., Fig. 1)."""

import base64
from typing import Any

from dash import html

from ...thumbnails import pictures_of
from ...view import View
from ...widgets import caption, card

STEPS = ("The chip", "With the oval mask", "Self Quotient Image", "The 13 local regions")


def has_components(view: View) -> bool:
    pictures = pictures_of(view.handle)
    return pictures is not None and pictures.arrays.keys() >= {"steps", "components"}


def content(view: View) -> list[Any]:
    from ....analysis.faces.chips import SIZE
    from ....analysis.faces.matchers import REGIONS
    from ....analysis.faces.pictures import as_png

    def image(picture: Any, what: str, **style: Any) -> html.Img:
        return html.Img(
            src=f"data:image/png;base64,{base64.b64encode(as_png(picture)).decode()}", alt=what, style=style
        )

    def outline(box: tuple[int, int, int, int], name: str) -> html.Span:
        edges = (box[1], SIZE - box[2], SIZE - box[3], box[0])
        return html.Span(title=name, style={"inset": " ".join(f"{edge / SIZE:.1%}" for edge in edges)})

    pictures = pictures_of(view.handle)
    assert pictures
    chip, _, even = steps = pictures.arrays["steps"]
    outlines = [outline(box, name) for name, box in list(REGIONS.items())[1:]]
    shown: list[list[Any]] = [
        *([image(step, title)] for step, title in zip(steps, STEPS, strict=False)),
        [image(chip, STEPS[-1]), *outlines],
    ]
    figures = [
        html.Figure([html.Div(parts), html.Figcaption(title)]) for parts, title in zip(shown, STEPS, strict=True)
    ]
    rows = [
        html.Div(
            [
                html.Span(name),
                image(even[top:bottom, left:right], name),
                *(image(tile, "", aspectRatio=f"{right - left} / {bottom - top}") for tile in tiles),
            ]
        )
        for (name, (left, top, right, bottom)), tiles in zip(
            REGIONS.items(), pictures.arrays["components"], strict=True
        )
    ]
    return [
        card(
            "From a photograph to regions",
            html.Div(figures, className="steps"),
            finding="The eyes are put on fixed points, and slow changes in lighting are divided out.",
        ),
        card(
            "The 14 regions and their leading components",
            html.Div(rows, className="regions"),
            caption(
                "Each row has the region of that face, then the six ways in which the training faces vary most there."
            ),
        ),
    ]
