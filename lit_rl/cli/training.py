"""`lit-rl fit`, `validate`, `test` and `predict`."""

from lit_rl.acting.transcripts import transcript
from lit_rl.cli.experiment import Experiment, Results
from lit_rl.cli.run_folder import testing_command
from lit_rl.core.display import printable, score_table


def run(command: str, arguments: list[str]) -> None:
    experiment = Experiment(arguments, command)
    outcome = getattr(experiment, command)()
    if not experiment.is_first:
        return
    folder = experiment.run_dir
    if command == "predict":
        print(f"Wrote {len(outcome)} records to {folder / 'predictions.jsonl'}")
    elif command != "fit":
        _show_scores(experiment, command, outcome)
    else:
        if experiment.agent.findings:
            print(printable(experiment.agent.findings))
        if (folder / "checkpoints" / "best.ckpt").exists():
            print(printable(f"Next: {testing_command(folder)}"))


def _show_scores(experiment: Experiment, command: str, results: Results) -> None:
    if command == "test":
        episode = experiment.agent.evaluated[-1]
        print(printable(f"The last task, {episode.task.name or episode.task.id}, as played:\n"))
        print(printable(transcript(episode)), end="\n\n")
    print(score_table(results["metrics"]), end="\n\n")
    headline, conditions = next(iter(results["metrics"])), results["conditions"]
    tasks = f"{len(results['tasks'])} task{'s' * (len(results['tasks']) != 1)}"
    if command == "test":
        tasks += f" ({conditions['seen_tasks'] or 'none'} seen in training)"
    print(f"{headline} {results['metrics'][headline]:.3f} on {tasks}")
    print(f"Help given: {', '.join(conditions['help']) or 'none'}. Saved in {experiment.run_dir}")
