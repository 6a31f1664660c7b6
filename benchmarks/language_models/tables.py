"""The tables of fine-tuned language models, from `results/`."""

from benchmarks.tables import metric, minutes_if_trained, results_table, runs, whole_minutes

_ALFWORLD = {
    "lm/alfworld-zero-shot": "flan-t5-small as it is",
    "lm/alfworld": "`lm/alfworld`",
    "alfworld/imitation": "The general agent, `alfworld/imitation`",
    "alfworld/script": "`alfworld/script`",
    "alfworld/random": "`alfworld/random`",
}
_PASSWORD = (
    ("default", "history", "The whole history", "0.3, the default"),
    ("history", "history", "The whole history", "0.01"),
    ("belief", "belief", "A `MentionGraph` and the last turn", "0.01"),
)
"""Each run, with the one that has its prompt untrained, and its entropy weight."""


def _alfworld() -> str:
    lines = []
    for job, label in _ALFWORLD.items():
        cost = [run["fit_command"] for run in runs(job) if "fit_command" in run]
        peak = f"{max(each['peak_megabytes'] for each in cost):,.0f}" if cost else "-"
        cells = metric(job), metric(job, "steps", 1), str(len(runs(job))), minutes_if_trained(job)
        lines.append((job, [label, *cells, peak]))
    return results_table(["Player", "Success", "Steps", "Seeds", "CPU min", "Peak MB"], lines)


def _password() -> str:
    lines = []
    for name, base, *labels in _PASSWORD:
        job = f"lm/password-{name}"
        steps = f"{runs(job)[0]['cost']['env_steps']:,}"
        cells = metric(f"lm/password-{base}-zero-shot"), metric(job), steps, whole_minutes(job)
        lines.append((job, [*labels, *cells]))
    header = [
        "The prompt holds",
        "Entropy weight",
        "As it is",
        "After GiGPO",
        "Training steps",
        "CPU min",
    ]
    return results_table(header, lines)


def tables() -> dict[str, str]:
    return {"lm-alfworld": _alfworld(), "lm-password": _password()}
