import formulaic
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scorelens.analysis.glmm.formula import parse

import scorelens
from scorelens import InputError


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("y~a*b+(1|s)", "y ~ a + b + a:b + (1|s)"),
        ("y ~ (1 | g + p) + a:b + a + 1", "y ~ a + a:b + (1|g + p)"),
        ("k/n ~ a*(b + `c d`) + (1|s:t)", "k/n ~ a + b + `c d` + a:b + a:`c d` + (1|s:t)"),
        ("y ~ a:b + b:a + poly(x,z,3)", "y ~ poly(x, z, 3) + a:b"),
        ("y ~ 1", "y ~ 1"),
        ("y ~ x + (1|a/b/c)", "y ~ x + (1|a) + (1|a:b) + (1|a:b:c)"),
        ("y ~ a/b/c", "y ~ a + a:b + a:b:c"),
        ("y ~ (a + b)/c", "y ~ a + b + a:b:c"),
        ("cbind(k, n - k) ~ a", "k/n ~ a"),
        ("y ~ as.factor(a)*C(b)", "y ~ factor(a) + factor(b) + factor(a):factor(b)"),
    ],
)
def test_expansion(text, expanded):
    assert str(parse(text)) == expanded
    assert str(parse(expanded)) == expanded


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ __import__('os').getcwd()", "never run as code"),
        ("y ~ np.log(x)", "never run as code"),
        ("y ~ poly(print(1), 2)", "never run as code"),
        ("y ~ {x + 1}", "cannot have '{' at character 5"),
        ("y ~ a - 1", "cannot have '-'"),
        ("y ~ (x|s)", "intercept"),
        ("y ~ a +", "ends too early"),
        ("a + b", "needs a response"),
        ("y ~ poly(x)", "degree"),
        ("cbind(k, m) ~ a", r"add a column of trials, k \+ m, and write k/trials"),
        ("y ~ a + factor(a):b", "both in factor"),
        ("y ~ y", "is the response"),
        ("y ~ (1|s) + (1|s)", "same grouping"),
        ("y ~ " + "(" * 500 + "a", "nests"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstuvwx"), "more than 500 terms"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@given(st.lists(st.sampled_from([*"~+*:()|/,`1 2²", "a", "b", "poly(", "factor("]), max_size=14))
def test_any_text_parses_or_is_refused(tokens):
    try:
        formula = parse("y ~ " + "".join(tokens))
    except InputError:
        return
    assert str(formula).startswith("y ~ ")


@pytest.mark.parametrize(
    "terms",
    ["light*gender + x", "light*poly(z, 3)", "light:gender", "light + light:x", "x:light + x:gender", "x*z*gender"],
)
def test_without_random_effects_it_is_a_glm_on_formulaics_design(simulate, terms):
    data = simulate()
    fit = scorelens.fit_glmm(f"y ~ {terms}", data)
    oracle = sm.GLM(*formulaic.model_matrix(f"y ~ {terms}", data), sm.families.Binomial()).fit(tol=1e-12)
    assert fit.log_likelihood == pytest.approx(oracle.llf, abs=1e-9)
    if "*" in terms:
        np.testing.assert_allclose(np.sort(fit.table.estimate), np.sort(oracle.params), atol=1e-6)
        np.testing.assert_allclose(np.sort(fit.table.se), np.sort(oracle.bse), rtol=1e-7)


def test_a_surface_spans_the_monomials(simulate):
    data = simulate().assign(xx=lambda d: d.x**2, zz=lambda d: d.z**2)
    surface, monomials = (scorelens.fit_glmm(f"y ~ {terms}", data) for terms in ("poly(x, z, 2)", "x*z + xx + zz"))
    assert surface.log_likelihood == pytest.approx(monomials.log_likelihood, abs=1e-7)


def test_factor_takes_numbers_as_levels(simulate):
    data = simulate().assign(camera=lambda d: d.index % 3 * 5)
    as_text = scorelens.fit_glmm("y ~ camera", data.astype({"camera": str}))
    fit = scorelens.fit_glmm("y ~ factor(camera)", data)
    assert fit.log_likelihood == pytest.approx(as_text.log_likelihood, abs=1e-9)
    assert fit.means("camera", bootstrap=0).table.level.tolist() == ["0", "5", "10"]
