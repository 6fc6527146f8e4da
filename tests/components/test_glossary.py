import re

from scorelens.components.glossary import TERMS, terms_in


def test_a_term_is_found_as_a_whole_word_and_once():
    found = terms_in(
        "Of the non-mated pairs, probes p7 and rank-1 of a Probe have odds ratios; the fusionist has none."
    )
    assert [term.name for term in found] == ["Non-mated pair", "Probe", "Rank", "Odds ratio"]


def test_no_pattern_has_a_group_that_would_shift_the_others():
    assert {re.compile(term.pattern).groups for term in TERMS} == {0}
