"""Synthetic matchers of several kinds, in which probes, probes' subjects and gallery subjects all differ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

DIMENSIONS = 48
Array = np.ndarray


@dataclass(frozen=True)
class Gallery:
    """Some enrolled people. Each has a face, a way of scoring against strangers, and an ease of being recognised."""

    faces: Array
    level: Array
    spread: Array
    ease: Array

    @classmethod
    def of(cls, size: int, random: Generator) -> "Gallery":
        return cls(random.normal(size=(size, DIMENSIONS)), *random.normal(size=(3, size)))

    def __len__(self) -> int:
        return len(self.faces)


def _plain(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    return random.normal(size=is_mate.shape) + is_mate * (4.4 + quality)


def _zoo(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    strangers = 0.4 * gallery.level + np.exp(0.15 * gallery.spread) * random.normal(size=is_mate.shape)
    own = random.normal(size=(2, len(faces), 1))
    return 0.5 * own[0] + np.exp(0.15 * own[1]) * (strangers + is_mate * (5.5 + 1.5 * quality))


def _heavy_tailed(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    strangers = np.exp(0.15 * gallery.spread) * random.standard_t(7, is_mate.shape)
    return strangers + is_mate * 8 * np.exp(0.35 * quality)


def _wolves(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    """Some gallery subjects now and then score very high against a stranger."""
    is_lucky = random.random(is_mate.shape) < 0.004 * np.exp(1.3 * gallery.spread)
    strangers = random.normal(size=is_mate.shape) + is_lucky * random.exponential(1.3, is_mate.shape)
    return strangers + is_mate * 7 * np.exp(0.3 * quality)


def _grouped(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    """People score higher within their own group, of which some are small."""
    own, enrolled = (np.digitize(each[:, 0], [-1.8, -1, 0.8]) for each in (faces, gallery.faces))
    is_alike = (own[:, None] == enrolled) * np.array([2, 1.5, 0.8, 1.2])[enrolled]
    return np.exp(0.3 * (random.normal(size=is_mate.shape) + is_alike + is_mate * (4.2 + 1.2 * quality)))


def _minutiae(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    sizes = np.exp(0.2 * gallery.level + 0.15 * quality + 0.15 * random.normal(size=quality.shape))
    counts = random.poisson(7 * sizes * random.gamma(25, 1 / 25, is_mate.shape))
    return counts + is_mate * random.poisson(45 * np.exp(0.8 * quality))


def _cosine(
    gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator, common: float = 0.3
) -> Any:
    axes = 1 / np.sqrt(1 + np.arange(DIMENSIONS) / 12)
    probes = (faces + np.exp(0.05 - 0.3 * quality) * random.normal(size=faces.shape)) * axes
    enrolled = gallery.faces * axes
    # Poor pictures resemble one another.
    probes[:, 0] += 5 * common * np.exp(-0.4 * quality[:, 0])
    enrolled[:, 0] += 5 * common * np.exp(0.4 * gallery.level)
    probes, enrolled = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (probes, enrolled))
    return probes @ enrolled.T


def _squashed(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    return 1 / (1 + np.exp(-12 * (_cosine(gallery, faces, is_mate, quality, random, common=0.1) - 0.45)))


def _posed(gallery: Gallery, faces: Array, is_mate: Array, quality: Array, random: Generator) -> Any:
    pose = random.choice([0, 1, 2], size=quality.shape, p=[0.3, 0.4, 0.3])
    turned = faces * (1 - 0.3 * pose) + np.exp(-0.2 * quality) * (0.7 + 0.1 * pose) * random.normal(size=faces.shape)
    squares = np.square(turned).sum(axis=1, keepdims=True) - 2 * turned @ gallery.faces.T
    return -np.sqrt(squares + np.square(gallery.faces).sum(axis=1) + (4 * pose + 0.6 * gallery.level) ** 2)


MATCHERS: dict[str, Callable[..., Array]] = {
    "plain": _plain,
    "zoo": _zoo,
    "heavy-tailed": _heavy_tailed,
    "wolves": _wolves,
    "grouped": _grouped,
    "minutiae": _minutiae,
    "cosine": _cosine,
    "squashed": _squashed,
    "posed": _posed,
}


def searches(matcher: str, gallery: Gallery, whose: Any, random: Generator) -> Array:
    """The scores of a probe of each of `whose`: a place in the gallery, or −1 for a person who is met only once."""
    whose, strangers = np.asarray(whose, int), Gallery.of(len(whose), random)
    faces = np.where(whose[:, None] < 0, strangers.faces, gallery.faces[whose])
    quality = 0.6 * np.where(whose < 0, strangers.ease, gallery.ease[whose]) + 0.8 * random.normal(size=len(whose))
    is_mate = whose[:, None] == np.arange(len(gallery))
    return MATCHERS[matcher](gallery, faces, is_mate, quality[:, None], random).astype(float)
