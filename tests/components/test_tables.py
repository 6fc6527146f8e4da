"""Numbers as people read them."""

import pandas as pd
from scorelens.components.tables import Column, Table, estimate, rate, two_places
from scorelens.components.wording import percent


def test_a_rate_is_never_rounded_to_an_end():
    assert [percent(rate) for rate in (0, 0.00004, 0.5, 0.9996, 1)] == ["0.0%", "0.004%", "50.0%", "99.96%", "100.0%"]


def test_a_table_declares_its_formats_and_an_interval_is_one_column():
    frame = pd.DataFrame({"sd": [1.2], "sd_lower": [1.1], "sd_upper": [1.3], "hit": [0.5], "false_rate": [0.25]})
    table = Table("", frame, *estimate("sd", "SD", two_places), Column("hit", show=rate))
    assert [(column.header, *column.cells) for column in table.readable()] == [
        ("SD", "1.20"),
        ("95% interval", "1.10 to 1.30"),
        ("Hit", "50.00%"),
        ("False rate", "0.2500"),
    ]
