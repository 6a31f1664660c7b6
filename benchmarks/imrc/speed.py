"""How fast iMRC trains, and how `lit-rl ask` grows with its document."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import lit_rl
from benchmarks import scores
from benchmarks.store import Record, save

CONFIGS = ("imrc/fast", "imrc/short")
MEGABYTES = (0.001, 1, 10)
UPDATES = 400


_QUESTION = "Who mended the quillgrass weir?"
_LAST = "The quillgrass weir was mended by Ilse Marrow."


def steps_per_second(config: str, folder: Path) -> float:
    """The whole of `fit`: playing, both kinds of update, logging, validation and checkpoints."""
    options = {"trainer.max_steps": UPDATES}
    quiet = {"trainer.enable_progress_bar": False, "data.valid_tasks": 100}
    experiment = lit_rl.build(config, {**options, **quiet, "run_dir": folder / config})
    start = time.process_time()
    experiment.fit()
    return experiment.agent.progress.env_steps / (time.process_time() - start)


def passages() -> bytes:
    from lit_rl.datamodules.imrc import ImrcData

    texts = dict.fromkeys(question.document.text for question in ImrcData().questions("train"))
    return "\n\n".join(texts).encode()


def asking(folder: Path) -> list[Record]:
    """Whole commands, on SQuAD's training passages with the answer at their very end."""
    text = passages()
    path, records = folder / "document.txt", []
    for megabytes in MEGABYTES:
        start = text[: int(megabytes * 1e6)].decode(errors="ignore")
        path.write_text(f"{start}\n\n{_LAST}\n", encoding="utf-8")
        cost = scores.lit_rl("ask", _QUESTION, f"--document={path}")
        records.append({"megabytes": megabytes, **cost})
    return records


def main() -> None:
    scores.gather_squad()
    with TemporaryDirectory() as folder:
        record: Record = {"ask": asking(Path(folder))}
        record["steps"] = {config: steps_per_second(config, Path(folder)) for config in CONFIGS}
    print(record)
    save("imrc/speed", record)


if __name__ == "__main__":
    main()
