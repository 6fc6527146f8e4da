"""The terms of art, and where a text uses them. Pages and reports explain each where it appears."""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    name: str
    pattern: str  # whole words in any case, which may take an s
    meaning: str


# Of two that begin at one place in a text, the earlier one is meant.
TERMS = (
    Term("Non-mated pair", "non-mated", "Two samples of different subjects, which ought to be rejected."),
    Term("Mated pair", "mated", "Two samples of the same subject, which ought to be accepted."),
    Term("Subject", "subject", "The person, or other thing, that samples are of."),
    Term("Probe", "probe", "The sample that is presented, to be verified or searched for."),
    Term("Gallery", "gallery", "The enrolled samples with which a probe is compared."),
    Term("Mate", "mate", "The probe's own subject in the gallery."),
    Term("Covariate", "covariate", "Something known about a subject or a sample, such as age, pose or sharpness."),
    Term("Partition", "partition", "A part of the test with its own probes and gallery, such as Good, Bad or Ugly."),
    Term("Embedding", "embedding", "The vector of numbers that a model makes of a sample. Scores compare two of them."),
    Term("Ground truth", "ground truth", "Knowing whose each probe really is."),
    Term("Threshold", "threshold", "The score that a pair must beat to be accepted."),
    Term("Verification rate", "verif(?:ication rate|ies|ied)", "The share of mated pairs that are accepted: 1 − FNMR."),
    Term(
        "False non-match, FNMR",
        "FNMR|false non-match(?:es| rate)?",
        "A false non-match is two samples of the same subject wrongly rejected. The FNMR is their share of such pairs.",
    ),
    Term(
        "False match, FMR",
        "FMR|false match(?:es| rate)?",
        "A false match is two different subjects' samples wrongly accepted. The FMR is their share of such pairs.",
    ),
    Term(
        "Equal error rate (EER)",
        "EER|equal error rate",
        "The point at which wrong acceptances and wrong rejections are equally common, of pairs or, for a predictor, "
        "of top matches. Lower is better.",
    ),
    Term("DET curve", "DET|detection error trade-off", "The FNMR against the FMR at every threshold. Lower is better."),
    Term("ROC curve", "ROC|receiver operating", "The verification rate against the FMR. Higher is better."),
    Term("Operating point", "operating point", "One threshold, with the errors that it gives."),
    Term(
        "Undecided",
        "undecided",
        "The data show neither that a limit is met nor that it is missed. More subjects may tell.",
    ),
    Term(
        "Upper and lower bound",
        "(?:upper|lower|one-sided) bound",
        "The highest or the lowest true value that the data leave likely, at the stated confidence.",
    ),
    Term("Preset", "NIST SP|FIDO", "Limits after those of a published scheme. To pass them here is no certification."),
    Term("Baseline", "baseline", "The algorithm that a new one must keep up with, to within a margin."),
    Term("AUC", "AUC", "The chance that a mated pair scores better than a non-mated one."),
    Term("d′", "d′", "The gap between the mean mated and non-mated scores, in standard deviations."),
    Term(
        "Detection cost (DCF)",
        "DCF|detection cost",
        "Both kinds of error, weighed by their costs. At 1, it is no better than giving one answer to all.",
    ),
    Term("Search", "search(?:es)?", "One probe compared with the whole gallery, which ranks the candidates."),
    Term("Top match", "top match(?:es)?", "The candidate with the best score in a search."),
    Term(
        "Rank",
        r"rank(?:-\d+)?",
        "The mate's place among a search's candidates. The rank-5 rate is the share of mates in the first five.",
    ),
    Term("CMC curve", "CMC|cumulative match", "The share of searches whose mate is within each rank."),
    Term("Open set", "open[ -]set", "Searching when the probe's subject may not be in the gallery."),
    Term("FPIR", "FPIR", "How often a search with no mate raises a false alarm."),
    Term("FNIR", "FNIR", "How often a search misses a mate that is in the gallery."),
    Term("Gini", "Gini", "How unequal the groups' rates are, from 0 (all equal) to 1 (all errors in one group)."),
    Term(
        "Error against discard",
        "error against discard",
        "How the FNMR falls as the samples of lowest quality are left out.",
    ),
    Term(
        "Joint intervals",
        "joint(?:ly)?",
        "Intervals made wide enough that, 95 times in 100, all of a factor's hold at once.",
    ),
    Term(
        "95% interval",
        "interval",
        "A range that allows for the luck of who was tested. 95 in 100 such ranges hold the true value.",
    ),
    Term(
        "Resampling (bootstrap)",
        "resampl(?:e|ing)|bootstrap|replicate",
        "Repeating the analysis on subjects drawn at random from those tested, to see how much its result varies.",
    ),
    Term(
        "Which level both have",
        "both have",
        "Among pairs that share a level, such as a nationality, whether it matters which one they share.",
    ),
    Term("Seed", "seed", "The number that fixes the random draws, so that a run can be repeated exactly."),
    Term("Points", "(?<=[0-9] )point", "Percentage points: from 90% to 88% is 2 points."),
    Term("Significant", "significant(?:ly)?", "Chance alone would give so large an effect under 5 times in 100."),
    Term("p", "(?-i:p)", "How often chance alone would give so large an effect. Under 0.05 is called significant."),
    Term(
        "Adjusted rate",
        "adjusted|held equal|least-squares mean",
        "The rate that the model gives one condition, with the mix of all others kept the same.",
    ),
    Term("Typical subject", "typical subject", "One who is neither harder nor easier than the median subject."),
    Term("Factor", "factor", "A covariate with a few kinds of value, its levels. Gender and pose are factors."),
    Term(
        "Random effect",
        "random effect",
        "How much harder or easier one subject or place is than the conditions explain.",
    ),
    Term(
        "Mixed model",
        "mixed model",
        "A regression of success on the conditions, which allows for one subject's pairs being alike.",
    ),
    Term("Interaction", "interaction", "One condition's effect depending on another."),
    Term("Term", "(?:fixed )?term", "One part of the model: a condition, a curved effect or an interaction."),
    Term("Formula", "formula", "The model in R's notation. It follows the lists, so it need not be typed."),
    Term(
        "Curved effect",
        "poly|curved effect",
        "A number's effect as a curve or, where both samples have the number, as a surface.",
    ),
    Term("Odds ratio", "odds ratio", "One level's odds over another's. At 1 they are alike."),
    Term("Log-odds", "log-odds", "The logarithm of the odds: 0 is 50%, 2.2 is 90% and 4.6 is 99%."),
    Term("Odds", "odds", "Successes for each failure: 90% is odds of 9."),
    Term("Coefficient", "coefficient", "One fitted number of the model, in log-odds."),
    Term("SD", "SD|variance", "The standard deviation, a typical distance from the mean. Its square is the variance."),
    Term("SE", "SE", "The standard error: how much an estimate would vary from test to test."),
    Term(
        "F and df",
        "(?-i:F|df)",
        "F compares an effect with its noise. The degrees of freedom (df) count the differences that it covers.",
    ),
    Term("Type III test", "type III|Wald", "A test of one term with all others in the model. Wald's is the usual one."),
    Term("Kenward-Roger", "Kenward-Roger", "A correction of the tests for having only a few subjects or places."),
    Term(
        "Pseudo-likelihood", "pseudo-likelihood|RSPL|RMPL", "SAS's way to fit the model. The paper used its RMPL form."
    ),
    Term("Log-likelihood", "log-likelihood", "How well the model fits these pairs. Higher is better."),
    Term(
        "Laplace and quadrature",
        "laplace|quadrature",
        "Ways to fit the model. Quadrature is the more exact where subjects have few pairs.",
    ),
    Term(
        "Separation",
        "separation|(?:normal|the) prior",
        "Where pairs always or never verify, the best fit is infinite. A weak pull towards zero, the prior, limits it.",
    ),
    Term("Not estimable", "aliased|estimable", "The data cannot tell this effect from others in the model."),
    Term("Confounding", "confound(?:ed|ing)", "Covariates going together so closely that their effects blur."),
    Term("Calibration", "calibration", "Whether predicted rates agree with observed ones."),
    Term("Residual", "residual", "What was observed, less what the model predicts."),
    Term("Dispersion", "dispersion", "Whether the outcomes vary more than the model allows for."),
    Term("Convergence", "converge(?:d|nce)?", "Whether the search for the best fit came to rest."),
    Term("Strata plot", "strata", "The adjusted rates of every factor, with a layer (stratum) for each partition."),
    Term(
        "Meta-recognition",
        "meta-recognition|MRET",
        "Judging from a search's own scores whether its top match is right. An MRET curve shows how well that works.",
    ),
    Term("MRFAR", "MRFAR", "The share of wrong top matches that are trusted."),
    Term("MRMDR", "MRMDR", "The share of right top matches that are doubted."),
    Term("Tail", "tail", "A search's best scores. Those after the top one show how well strangers score."),
    Term(
        "Weibull, reversed Weibull and GEV",
        "(?:reversed )?Weibull|GEV",
        "Distributions of extreme values. One is fitted to each tail, to see how far the top score stands out.",
    ),
    Term("libMR", "libMR", "The paper's own library, whose fit depends on the scores' units."),
    Term("CDF", "CDF", "The share of a fitted distribution that lies below a score."),
    Term("Quantile", "quantile", "The score below which a given share of the scores lies."),
    Term("log H", "log H", "How far the top score stands out from its tail. Its CDF is 1 − exp(−H)."),
    Term("Decision point (δ)", "decision point|δ", "How far a top score must stand out to be trusted."),
    Term("T-norm", "T-norm", "The top score, in standard deviations above the other candidates' mean."),
    Term("Gap", "(?-i:Gap)", "The top score less the next."),
    Term(
        "Learned predictor",
        "learned pr(?:edictor|obability)|(?-i:Learned)",
        "A logistic regression on a search's scores. It gives the chance that the top match is right.",
    ),
    Term("Gallery's side", "gallery's side", "How high each gallery subject usually scores against other people."),
    Term("Cut-off", "cut-off", "The chance, or the log H, above which a search is trusted. The others go to a person."),
    Term("Cross-validated", "cross-validated", "Measured on subjects that were left out of the learning."),
    Term("Fusion", "fus(?:ion|ed)", "Several algorithms' scores combined into one."),
    Term(
        "Summed H", "summed H|hazard rule", "Fusion that adds how far each algorithm's score stands out from its tail."
    ),
    Term("W-score", "w[-_]score", "A score's CDF under the Weibull fit to its search's tail."),
    Term("Z-score", "z[-_]score", "A score in standard deviations from its search's mean."),
    Term("PCA and LRPCA", "(?:LR)?PCA", "Two classic face matchers: eigenfaces of the whole face, and of its regions."),
)

_ANY = re.compile(r"(?<![\w-])(?:" + "|".join(f"({term.pattern})" for term in TERMS) + r")s?(?![\w-])", re.IGNORECASE)


def mentions(text: str) -> Iterator[tuple[Term, int, int]]:
    """Each term's first mention, with its start and end."""
    seen = set()
    for match in _ANY.finditer(text):
        assert match.lastindex
        if (term := TERMS[match.lastindex - 1]) not in seen:
            seen.add(term)
            yield term, *match.span()


def terms_in(text: str) -> list[Term]:
    return [term for term, _, _ in mentions(text)]
