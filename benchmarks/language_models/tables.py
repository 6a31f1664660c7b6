"""The tables of fine-tuned language models, from `results/`."""

from benchmarks.tables import metric, minutes_if_trained, results_table, runs, whole_minutes

_ALFWORLD = {
    "lm/alfworld-zero-shot": "flan-t5-small as it is",
    "lm/alfworld": "`lm/alfworld`",
    "alfworld/imitation": "The general agent, `alfworld/imitation`",
    "alfworld/script": "`alfworld/script`",
    "alfworld/random": "`alfworld/random`",
}
_PROMPTS = {"history": "The whole history", "belief": "A `MentionGraph` and the last turn"}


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
    for name, label in _PROMPTS.items():
        job = f"lm/password-{name}"
        steps = f"{runs(job)[0]['cost']['env_steps']:,}"
        cells = metric(f"{job}-zero-shot"), metric(job), steps, whole_minutes(job)
        lines.append((job, [label, *cells]))
    header = ["The prompt holds", "As it is", "After GiGPO", "Training steps", "CPU min"]
    return results_table(header, lines)


def tables() -> dict[str, str]:
    return {"lm-alfworld": _alfworld(), "lm-password": _password()}
