"""CPU seconds and peak memory on shapes of work that could grow badly. All data are synthetic.

uv run python -m benchmarks.speed.shapes [SHAPE ...] [--seed N]

Each shape runs in a process of its own, on one thread.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scorelens.analysis.parallel import ONE_THREAD

import scorelens
from scorelens import Study

Steps = Iterator[tuple[str, Callable[[], object]]]
Random = np.random.Generator


def square(random: Random, side: int) -> np.ndarray:
    values = random.standard_normal((side, side), np.float32)
    values[np.diag_indices(side)] += 4
    return values


def ties(random: Random) -> Steps:
    values = square(random, 10_000)
    tied = np.clip(np.rint(values * 1.5 + 3), 0, 9).astype(np.uint8)
    even = random.integers(10, size=values.shape, dtype=np.uint8)
    for name, scores in (("no ties", values), ("ten values", tied), ("ten values, equally common", even)):
        study = Study.from_matrix(scores, range(10_000), range(10_000))
        yield f"10,000², 1,000 resamples, {name}", partial(scorelens.verify, study, bootstrap=1_000)


def candidate_list(random: Random, subjects: int, length: int = 20) -> pd.DataFrame:
    """Each probe against its mate and some others."""
    probes = np.arange(subjects).repeat(length)
    gallery = (
        probes + np.tile(np.arange(length), subjects) * np.repeat(random.integers(1, 500, subjects), length)
    ) % subjects
    scores = random.standard_normal(len(probes)) + 3 * (probes == gallery)
    names = pd.Index(np.arange(subjects)).astype(str)
    return pd.DataFrame({"probe": "p" + names.take(probes), "gallery": "g" + names.take(gallery), "score": scores})


def sparse_fusion(random: Random) -> Steps:
    for subjects in (10_000, 20_000, 40_000):
        lists = {name: candidate_list(random, subjects) for name in "AB"}
        study = scorelens.load(lists, subject_pattern=r"[pg](?P<subject>\d+)")
        yield f"Fusing two lists of {subjects:,} subjects", partial(scorelens.fusion, study)


def sparse_list(random: Random) -> Steps:
    frame, studies = candidate_list(random, 100_000), []
    yield (
        "A list of 100,000 subjects: loading",
        lambda: studies.append(scorelens.load(frame, subject_pattern=r"[pg](?P<subject>\d+)")),
    )
    yield "Its searches, with intervals", lambda: scorelens.identify(studies[0], bootstrap=1_000)


def tall(random: Random) -> Steps:
    """The probes are of the gallery's 20 people, or nearly all of strangers with a probe each."""
    known, strangers = random.integers(20, size=1_000_000), np.append(np.arange(2_000) % 20, 20 + np.arange(998_000))
    for name, subjects in (("20 people", known), ("strangers", strangers)):
        values = random.standard_normal((len(subjects), 20), np.float32)
        values[subjects[:, None] == np.arange(20)] += 3
        study = Study.from_matrix(values, subjects.tolist(), range(20))
        yield f"1,000,000 × 20, {name}: verify with intervals", partial(scorelens.verify, study, bootstrap=1_000)
        yield f"1,000,000 × 20, {name}: meta", partial(scorelens.meta, study)


def many(random: Random, count: int, side: int, name: str) -> Study:
    studies = [Study.from_matrix(square(random, side), range(side), range(side)) for _ in range(count)]
    names: list[dict[str, Any]] = [{name: f"{name} {place}"} for place in range(count)]
    scores = (replace(study.scores[0], **own) for study, own in zip(studies, names, strict=True))
    return replace(studies[0], scores=tuple(scores))


def partitions(random: Random) -> Steps:
    for count in (25, 50, 100):
        study = many(random, count, 300, "partition")
        yield f"{count} partitions of 300²: verify with intervals", partial(scorelens.verify, study, bootstrap=1_000)


def algorithms(random: Random) -> Steps:
    for count in (5, 10, 20):
        study = many(random, count, 500, "algorithm")
        yield f"{count} algorithms of 500²: compare", partial(scorelens.compare, study)
        yield f"{count} algorithms of 500²: fusion", partial(scorelens.fusion, study)


def one_large_subject(random: Random) -> Steps:
    subjects = np.concatenate([np.zeros(3_000, int), 1 + np.arange(600) // 4])
    vectors = random.standard_normal((subjects.max() + 1, 32))[subjects] + 0.8 * random.standard_normal(
        (len(subjects), 32)
    )
    table = pd.DataFrame(
        {"quality": random.random(len(subjects)), "light": random.choice(["in", "out"], len(subjects))}
    )
    study = Study.from_embeddings(vectors, subjects.tolist(), table)
    yield "One subject with 3,000 samples: model", lambda: scorelens.model(study, bootstrap=0)


def report(random: Random) -> Steps:
    subjects = np.arange(6_000) // 3
    values = random.standard_normal((6_000, 6_000), np.float32)
    values[subjects[:, None] == subjects] += 3.5
    probes, gallery = ([f"{side}{number}" for number in range(6_000)] for side in "pg")
    table = pd.DataFrame({"id": probes + gallery, "subject": np.tile(subjects, 2), "quality": random.random(12_000)})
    table["gender"] = random.choice(["f", "m"], 2_000)[table["subject"]]
    study = scorelens.load(pd.DataFrame(values, probes, gallery, copy=False), covariates=table, probes="rows")
    yield "The report of 6,000²", lambda: scorelens.report(study, workers=1).to_html()


SHAPES = {
    shape.__name__: shape
    for shape in (ties, sparse_fusion, sparse_list, tall, partitions, algorithms, one_large_subject, report)
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("shapes", nargs="*", help=", ".join(SHAPES))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if len(given.shapes) != 1 or not ONE_THREAD.items() <= os.environ.items():
        for name in given.shapes or SHAPES:
            command = [sys.executable, "-m", __spec__.name, name, f"--seed={given.seed}"]
            subprocess.run(command, env=os.environ | ONE_THREAD, check=True)
        return
    for name, step in SHAPES[given.shapes[0]](np.random.default_rng(given.seed)):
        start = time.process_time()
        step()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{name:60}{time.process_time() - start:7.1f} s{peak:7.2f} GB at the peak so far", flush=True)


if __name__ == "__main__":
    main()
