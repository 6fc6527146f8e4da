"""The demo's subjects, their images and their mated pairs."""

import numpy as np
import pandas as pd

from .definition import Definition

FIRST_DAY = np.datetime64("2024-09-02")
DAYS = 270
WEARS_GLASSES = 0.3


def draw_subjects(definition: Definition, random: np.random.Generator) -> pd.DataFrame:
    images = random.permutation(
        np.repeat(np.arange(len(definition.subjects_by_images)) + 1, definition.subjects_by_images)
    )
    count = len(images)
    subjects = pd.DataFrame(
        {
            "subject_id": [f"S{number + 1:03}" for number in range(count)],
            "gender": _choose(definition.shares["gender"], count, random),
            "race": _choose(definition.shares["race"], count, random),
            "age": np.minimum(18 + random.gamma(1.3, 6.0, count), 69).astype(int),
            "images": images,
            "owns_glasses": random.random(count) < WEARS_GLASSES,
            "subject_effect": random.normal(0, definition.random_sd["subject"], count),
        }
    )
    alike = subjects[subjects["images"] == images.max()].groupby(["gender", "race", "age"]).groups.values()
    return subjects.assign(is_twin=subjects.index.isin(max(alike, key=len)[:2]))


def draw_images(definition: Definition, subjects: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """A row for each image: each subject has equally many on each side of each partition."""
    one_side = subjects.loc[subjects.index.repeat(subjects["images"].to_numpy())]
    sides = [
        one_side.assign(partition=name, side=side) for name in definition.partitions for side in ("probe", "gallery")
    ]
    images = pd.concat(sides, ignore_index=True)
    count = len(images)
    settings = {place: setting for setting, places in definition.locations.items() for place in places}
    places = random.integers(len(settings), size=count)
    location_effects = random.normal(0, definition.random_sd["location"], (2, len(settings)))
    images = images.assign(
        image_id=images["subject_id"] + "_" + (images.groupby("subject_id").cumcount() + 1).map("{:02}".format),
        date=FIRST_DAY + random.integers(DAYS, size=count),
        expression=_choose(definition.shares["expression"], count, random),
        glasses=np.where(images["owns_glasses"] & (random.random(count) < 0.6), "Yes", "No"),
        lighting=_choose(definition.shares["lighting"], count, random),
        setting=np.array(list(settings.values()))[places],
        location=np.array(list(settings))[places],
        location_effect=location_effects[(images["side"] == "probe").to_numpy(dtype=int), places],
    )
    for name, (mean, sd) in definition.measurements.items():
        images[name] = np.round(mean + sd * random.normal(size=count), 3 if sd < 1 else 1)
    return images


def pair_up(definition: Definition, probes: pd.DataFrame, gallery: pd.DataFrame) -> pd.DataFrame:
    """The mated pairs of one partition, with their place in the matrix and their true log-odds less the intercept."""
    left, right = (
        side.reset_index(drop=True).reset_index().add_prefix(prefix)
        for side, prefix in ((probes, "probe_"), (gallery, "gallery_"))
    )
    pairs = left.merge(right, left_on="probe_subject_id", right_on="gallery_subject_id")
    pairs = pairs.assign(
        partition=pairs["probe_partition"],
        race=pairs["probe_race"],
        age_band=definition.age_band.cut(pairs["probe_age"]),
        same_location=pairs["probe_location"] == pairs["gallery_location"],
        date_diff=(pairs["probe_date"] - pairs["gallery_date"]).abs().dt.days,
        **{
            f"{name}_pair": pairs[f"gallery_{name}"] + "/" + pairs[f"probe_{name}"]
            for name in ("expression", "glasses", "lighting")
        },
    )
    random_part = pairs["probe_subject_effect"] + pairs["probe_location_effect"] + pairs["gallery_location_effect"]
    return pairs.assign(log_odds=definition.planted_log_odds(pairs) + random_part)


def _choose(shares: dict[str, float], count: int, random: np.random.Generator) -> np.ndarray:
    return random.choice(list(shares), count, p=list(shares.values()))
