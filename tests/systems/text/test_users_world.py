"""The updater, the generator and the answerer, on an environment that knows nothing of them."""

import pytest
from harbour import CARGO, RARE_CARGO, Harbour
from helpers import results
from lit_rl.datamodules.gym import GymData
from mention import Mention

import lit_rl
from lit_rl.core import UserError
from lit_rl.text import GraphSchema, NameSpec, QuestionSpec, WordSpec

SHORT = {"trainer.max_epochs": 1, "collector.updates_per_epoch": 250, "collector.warmup_steps": 200}
SHORT |= {"model.batch_size": 16, "model.epsilon": {"start": 1.0, "end": 0.2, "updates": 100}}
SHORT |= {"collector.steps_per_update": 4, "data.valid_tasks": 10, "data.test_tasks": 100}


class Unlabelled(Harbour):
    """With `bare`, it gives neither the graph nor the answer."""

    def __init__(self, bare=False, **options):
        super().__init__(**options)
        self.bare = bare

    def info(self):
        info = super().info()
        return {"admissible_commands": info["admissible_commands"]} if self.bare else info


@pytest.mark.parametrize(("rate", "low", "high"), [(0.006, 0.9, 1), (0, 0, 0.45)])
def test_all_three_submodules_learn_and_are_tested_on_new_names_without_labels(rate, low, high):
    shifted = {"data.test_options": {"rare": True, "bare": True}, "model.learning_rate": rate}
    brief = {} if rate else {"collector.updates_per_epoch": 2}
    options = SHORT | shifted | brief | {"data.env": f"{__name__}.Unlabelled"}
    experiment = lit_rl.build("gym/questions-dqn", options)
    experiment.fit()
    found = experiment.test()
    assert low <= found["metrics"]["test/score"] <= high
    assert found["conditions"]["help"] == ["admissible_commands"]
    assert {"answer", "seen_graph"} <= {*found["conditions"]["training_help"]}
    asked = {
        episode.observations[0].goal.split()[-1][:-1] for episode in experiment.agent.evaluated
    }
    assert asked == {*RARE_CARGO}


def test_the_spec_comes_from_training_episodes_alone():
    spec = GymData(Harbour, valid_options={"rare": True}, test_options={"rare": True}).spec
    schema, words = GraphSchema.of(spec), {*WordSpec.of(spec).words}
    assert schema.relations == ["aboard", "beside", "<other>"]
    assert (schema.player, schema.located) == ("you", "beside")
    assert words >= {*CARGO} and words.isdisjoint(RARE_CARGO)
    assert "answer _" in NameSpec.of(spec).templates and QuestionSpec.fits(spec)


def test_a_shifted_test_is_one_command_with_other_tasks(cli):
    base = "test", "-c", "gym/random", "--data.env=harbour.Harbour", "--data.test_tasks=20"
    cli(*base, "--data.valid_options={piers: 1}", "--run_dir=usual")
    cli(*base, "--data.test_options={piers: 1}", "--run_dir=shifted")
    usual, shifted = results("usual"), results("shifted")
    assert usual["metrics"]["test/score"] < shifted["metrics"]["test/score"] == 1
    assert (usual["conditions"]["options"], shifted["conditions"]["options"]) == ({}, {"piers": 1})
    assert not {task["id"] for task in usual["tasks"]} & {task["id"] for task in shifted["tasks"]}
    with pytest.raises(UserError, match="peers"):
        GymData(Harbour, test_options={"peers": 1})


class ManyRelations(Harbour):
    def info(self):
        info = super().info()
        info["seen_graph"] |= {("you", self.boats[0], f"relation {n}") for n in range(70)}
        return info


def test_a_schema_has_no_cap_on_its_relations():
    brief = {"collector.updates_per_epoch": 2, "data.env": f"{__name__}.ManyRelations"}
    experiment = lit_rl.build("gym/graph-dqn", SHORT | brief)
    experiment.fit()
    assert len(experiment.agent.graph_updater.schema.relations) == 73
    assert experiment.agent.progress.updates == 2


@pytest.mark.parametrize(
    ("config", "cause"),
    [("gym/graph", "info['seen_graph']"), ("gym/questions", "info['answer']")],
)
@pytest.mark.parametrize("learner", ["", "-dqn"])
def test_a_world_without_the_label_is_told_which_to_give(refused, config, cause, learner):
    assert cause in refused("fit", "-c", config + learner, "--data.env=errands.Errands")


QUESTIONS = "-c", "gym/questions-dqn", "--data.env=harbour.Harbour"


def test_the_example_answerer_learns():
    options = SHORT | {"data.env": "harbour.Harbour", "model.answerer": Mention}
    experiment = lit_rl.build("gym/questions-dqn", options | {"model.learning_rate": 0.01})
    experiment.fit()
    assert experiment.test()["metrics"]["test/score"] > 0.8


class YesOrNo(Mention):
    def __init__(self, spec):
        super().__init__(spec | {"nodes": []})


class Broken(Mention):
    def __init__(self, spec):
        super().__init__(spec)
        self.options = [*None]


def test_an_answerer_that_never_offers_the_true_answer_is_told_so(cli):
    out = cli("check", *QUESTIONS, f"--model.answerer={__name__}.YesOrNo", status=1).out
    assert "true answer among the answerer's options" in out


def test_a_bug_in_a_users_constructor_names_its_line(refused):
    assert f"{__file__}, line" in refused("fit", *QUESTIONS, f"--model.answerer={__name__}.Broken")


class Capitals(Harbour):
    def reset(self, **arguments):
        super().reset(**arguments)
        self.boats = [boat.title() for boat in self.boats]
        return self.observation(), self.info()


class UnlistedCapitals(Capitals):
    def info(self):
        info = super().info()
        searches = [line for line in info["admissible_commands"] if not line.startswith("answer")]
        return info | {"admissible_commands": searches or ["wait"]}


@pytest.mark.parametrize(
    "world", [pytest.param("Capitals", marks=pytest.mark.slow), "UnlistedCapitals"]
)
def test_an_answer_is_typed_as_the_environment_spells_it(world):
    options = SHORT | {"data.env": f"{__name__}.{world}", "model.learning_rate": 0.006}
    experiment = lit_rl.build("gym/questions-dqn", options)
    experiment.fit()
    assert experiment.test()["metrics"]["test/score"] >= 0.9


@pytest.mark.parametrize(
    ("trained", "answer", "typed"),
    [
        (None, "mcgee", "mcgee"),
        (["NASA", "yes"], "nasa", "NASA"),
        (["NASA", "yes"], "yes", "yes"),
        (["NASA", "yes"], "mcgee", "McGee"),
        (["NASA", "yes"], "no", "no"),
        (["RED", "BLUE"], "green", "GREEN"),
        (["Ann Lee", "Bo"], "cy young", "Cy Young"),
        (["Ann Lee", "Bo"], "mcgee", "McGee"),
    ],
)
def test_a_new_answer_is_spelled_as_the_text_or_the_training_answers_are(trained, answer, typed):
    texts = ["Yes, you see McGee. Green paint peels. Cy Young is not here."]
    assert QuestionSpec([], [], trained).spelled(answer, texts) == typed
