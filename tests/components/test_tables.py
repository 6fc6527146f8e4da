"""Numbers as people read them."""

import pandas as pd
from scorelens.components.tables import readable
from scorelens.components.wording import percent


def test_a_rate_is_never_rounded_to_an_end():
    assert [percent(rate) for rate in (0, 0.00004, 0.5, 0.9996, 1)] == ["0.0%", "0.004%", "50.0%", "99.96%", "100.0%"]


def test_an_intervals_ends_are_shown_as_their_value_is():
    table = pd.DataFrame({"sd": [1.2], "sd_lower": [1.1], "rank1_rate": [0.5], "rank1_upper": [0.6], "lower": [0.25]})
    assert [(column.header, *column.cells) for column in readable(table)] == [
        ("SD", "1.2000"),
        ("SD from", "1.1000"),
        ("Rank-1 rate", "50.00%"),
        ("Rank-1 to", "60.00%"),
        ("From", "25.00%"),
    ]
