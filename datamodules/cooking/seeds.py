"""The seeds of each split. No two splits share one."""

import itertools
from collections.abc import Iterator

from lit_rl.core.splits import Split, split_seed

# The seeds of GATA's rl.0.2 games, as given in competition/generate_kg_{train,valid,test}.sh of
# github.com/zhaozj89/TextWorld. The training sets of 1 and 20 games are the first 1 and 20.
_PUBLISHED = {
    "train": """
        6916 3058 8514 3109 1702 5819 9361 7880 2268 3507 8782 1758 6738 8097 8933 8891 2230 5767
        7527 6973 9160 4942 7073 3222 9779 1871 6648 4603 4158 3782 6564 3385 5830 3985 3308 5539
        2079 9993 6840 6673 5884 8269 1589 9861 6909 5199 2388 5730 6137 7751 8686 1410 9746 8087
        1872 7841 6588 9601 3675 3404 5955 3203 6693 9251 2346 9078 6050 1025 2937 5536 9458 4809
        7552 9827 3349 2577 4876 3384 8140 5561 2640 9472 5679 9505 9114 8241 2536 2518 9674 3989
        9921 9846 7129 1934 7465 7733 6012 7348 6699 3081""",
    "valid": """
        46985 47290 13592 10533 24155 12376 19320 44885 34524 31293
        41116 46884 44155 27933 27767 41488 13408 12762 45802 18425""",
    "test": """
        56274 59970 84367 84976 78535 53564 81769 74846 89534 97971
        91348 73267 85684 86167 99909 62563 59836 82968 57663 85952""",
}
_FIRST_UNPUBLISHED = 100_000


def builtin_seeds(split: Split) -> Iterator[int]:
    return (split_seed(split, number) for number in itertools.count())


def textworld_seeds(split: Split) -> Iterator[int]:
    """The published seeds, then as many more as are wanted."""
    yield from map(int, _PUBLISHED[split].split())
    yield from (_FIRST_UNPUBLISHED + seed for seed in builtin_seeds(split))
