"""The runs that fine-tune a pretrained model, each beside the model as it was."""

from benchmarks.jobs import Job

_PASSWORD = (
    "-c",
    "lm/reward",
    "--data.env=benchmarks.general.skills.Password",
    "--data.max_steps=12",
)
_BELIEF = "--model.graph_updater=lit_rl.modules.MentionGraph", "--model.command_generator.history=1"
_HISTORY = "--model.command_generator.history=12"
_BRIEF = "--model.entropy_weight=0.01", "--trainer.max_epochs=3"
_OPTIONS = {
    "alfworld": ("-c", "lm/alfworld"),
    "password-history": (*_PASSWORD, *_BRIEF, _HISTORY),
    "password-belief": (*_PASSWORD, *_BRIEF, *_BELIEF),
}

WAVES: tuple[list[Job], ...] = (
    [Job(f"lm/{name}-zero-shot", (), options) for name, options in _OPTIONS.items()],
    [Job(f"lm/{name}", options) for name, options in _OPTIONS.items()],
    [Job("lm/password-default", (*_PASSWORD, _HISTORY))],
)
