"""Draw single-subject trials from public sets of photos, for accuracy.py.

A trial holds teach/NAME/ (or train/NAME/), and test folders laid out alike. Those called stranger/
and empty/ show nothing that was taught.
"""

import random

from edge.sources import list_folders, list_pictures


def link(photos, folder):
    folder.mkdir(parents=True)
    for photo in photos:
        (folder / photo.name).symlink_to(photo.resolve())


def office(source, trial, seed):
    """Three photos teach each of 21 kinds, the other camera tests, and 10 kinds are strangers."""
    rng = random.Random(seed)
    teaching, testing = ("dslr", "webcam")[:: -1 if seed % 2 else 1]
    kinds = [folder.name for folder in list_folders(source / teaching)]
    taught = rng.sample(kinds, 21)
    for kind in kinds:
        if kind in taught:
            link(rng.sample(list_pictures(source / teaching / kind), 3), trial / "teach" / kind)
        split = "test" if kind in taught else "stranger"
        link(list_pictures(source / testing / kind), trial / split / kind)


def subjects(source, trial, seed):
    """One photo teaches each subject, and the rest test."""
    rng = random.Random(seed)
    for folder in list_folders(source):
        photos = list_pictures(folder)
        rng.shuffle(photos)
        link(photos[:1], trial / "teach" / folder.name)
        link(photos[1:], trial / "test" / folder.name)
