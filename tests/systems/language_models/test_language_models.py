"""A language model as a player."""

import json
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import results
from lit_rl.datamodules.gym import GymData
from lit_rl.datamodules.imrc import ImrcData

import lit_rl
from lit_rl.acting import LanguageModelActor, rollout
from lit_rl.agents import ReferenceAgent
from lit_rl.core.errors import UserError
from lit_rl.core.game_page import game_page
from lit_rl.core.records import TextObservation
from lit_rl.core.turns import turns
from lit_rl.modules import HubModel, PretrainedReader

LIST = "admissible_commands"
FEW_GAMES = {"data.levels": 1, "data.test_tasks": 3, "data.max_steps": 4}
WORDS = "[UNK] <s> </s> <user> <assistant> rules old new end".split()
CHAT = "<s> <user> {{ messages[0]['content'] }} </s> <assistant>"


def mute(prompt: str) -> str:
    return ""


def misspelt(prompt: str) -> str:
    return "inventorry"


def last_listed(prompt: str) -> str:
    return f"> `{prompt.splitlines()[-2].split('; ')[-1]}`.\nIt seems best."


def test_any_function_plays_the_same_test_tasks_and_is_declared():
    options = FEW_GAMES | {"model.policy.model": last_listed}
    played = lit_rl.build("cooking/language-model", options)
    found, random = played.test(), lit_rl.build("cooking/random", FEW_GAMES).test()
    assert [task["id"] for task in found["tasks"]] == [task["id"] for task in random["tasks"]]
    assert found["conditions"]["help"] == [LIST, "pretrained_model"]
    assert found["metrics"]["test/invalid_commands"] == 0
    episode = played.agent.evaluated[0]
    assert episode.notes["prompt"][0].endswith(f"; {episode.actions[0]}\nNext command:")
    assert f"> {episode.actions[0]}\n{episode.observations[1].text}" in episode.notes["prompt"][1]
    with pytest.raises(UserError, match="no name to import"):
        lit_rl.build("cooking/language-model", {"model.policy.model": lambda prompt: "look"})


def test_a_language_model_stops_and_is_asked_for_its_answer():
    data = ImrcData(dataset="builtin")
    actor = LanguageModelActor(
        lambda text: "Paris" if text.endswith("Answer:") else "stop", listed=False
    )
    (episode,) = rollout(actor, data.make_env(False), data.tasks("test")[:1], transcript=True)
    assert episode.actions == ["stop", "answer Paris"] and not actor.help
    assert "Commands:" not in episode.notes["prompt"][0]


def command_line(model, *options):
    few = (f"--{name}={value}" for name, value in FEW_GAMES.items())
    model = f"--model.policy.model={__name__}.{model.__name__}"
    return "-c", "cooking/language-model", model, *few, *options, "--run_dir=run"


def predictions():
    return [json.loads(line) for line in Path("run/predictions.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("option", ["history=4", "listed=false", "nearest=true"])
def test_a_mute_model_types_nothing_and_all_its_commands_are_invalid(cli, option):
    arguments = command_line(mute, f"--model.policy.{option}")
    cli("predict", *arguments)
    assert [task["actions"] for task in predictions()] == [[""] * 4] * 3
    header, row = cli("test", *arguments).out.split("\n\n")[-2].splitlines()
    assert row[header.index("invalid_commands") :].startswith("1.000")
    found = results("run")
    assert found["metrics"]["test/score"] == 0 and found["metrics"]["test/invalid_commands"] == 1
    assert (LIST in found["conditions"]["help"]) == (option != "listed=false")


def test_the_nearest_command_is_declared_help_and_the_reply_is_still_invalid(cli):
    arguments = command_line(misspelt, "--model.policy.nearest=true")
    cli("test", *arguments)
    assert results("run")["conditions"]["help"] == [LIST, "nearest_command", "pretrained_model"]
    assert results("run")["metrics"]["test/invalid_commands"] == 1
    cli("predict", *arguments)
    task = predictions()[0]
    assert task["actions"] == ["inventory"] * 4 and task["replies"] == ["inventorry"] * 4


class Unlisted:
    """Ends at `quit`, or after two commands."""

    def reset(self, seed=None):
        self.steps = 0
        return "A room.", self.info()

    def step(self, command):
        self.steps += 1
        return "A room.", 0.0, command == "quit" or self.steps == 2, False, self.info()

    def info(self):
        return {}


class Listed(Unlisted):
    def info(self):
        return {LIST: ["quit", "Say hello."] if self.steps == 0 else ["wait"]}


def played(world, replies, **options):
    """The agent, and two episodes in which the model gives the replies in turn."""
    data, replies = GymData(f"{__name__}.{world.__name__}", max_score=1), cycle(replies)
    agent = ReferenceAgent(LanguageModelActor(lambda prompt: next(replies), **options))
    agent.trainer = SimpleNamespace(datamodule=data)
    return agent, agent.play(data.make_env(False), data.tasks("test")[:2])


@pytest.mark.parametrize(
    ("reply", "typed"),
    [
        ("\n  go \t north\r\nThen east.", "go north"),
        ("> **`go north`**.", "go north"),
        ('say "hi"', 'say "hi"'),
        ("pour .5", "pour .5"),
        (".5", ".5"),
        ("Say hello.", "Say hello."),
        (" \n", ""),
        ("Thought: it is dark.\nAction: go north\nYou see a cave.\nAction: wait", "go north"),
        ("**Action:** `go north`", "go north"),
        ("action:\n**go north**", "go north"),
        ("<think>\nAction: wait? No.\n</think>\n\ngo north", "go north"),
        ("<think>cut off before any Action: wait", ""),
        ("check transaction: 5", "check transaction: 5"),
    ],
)
def test_a_reply_loses_only_its_wrapping(reply, typed):
    assert played(Listed, [reply])[1][0].actions[0] == typed


@pytest.mark.parametrize("listed", [True, False])
def test_the_invalid_share_is_of_all_commands_each_against_its_steps_list(listed):
    agent, episodes = played(Listed, ["quit", "wait", "WAIT"], listed=listed)
    assert [episode.actions for episode in episodes] == [["quit"], ["wait", "WAIT"]]
    assert [episode.outcome["invalid_commands"] for episode in episodes] == [0, 1 / 2]
    assert agent.summarise(episodes)["invalid_commands"] == 1 / 3
    assert ("Commands:" in episodes[0].notes["prompt"][0]) == listed


def test_a_world_without_a_list_is_played_and_gives_no_share():
    agent, episodes = played(Unlisted, ["wait"], listed=False)
    assert agent.summarise(episodes) == {"score": 0, "steps": 2}


def test_a_document_judges_commands_itself_and_an_answer_is_no_command():
    data, replies = ImrcData(dataset="builtin"), iter(["dance", "next", "sing", "stop", "Paris"])
    agent = ReferenceAgent(LanguageModelActor(lambda prompt: next(replies), listed=False))
    (episode,) = agent.play(data.make_env(False), data.tasks("test")[:1])
    assert episode.length == 5 and episode.outcome["invalid_commands"] == 2 / 4


def test_a_template_and_a_pattern_replace_ours_and_a_worlds_braces_stay_text():
    template = "{{json}} {history}\n\nExamples: {examples}\n\nPick: {commands}"
    _, episodes = played(Listed, ["I say <c>{goal}</c>"], template=template, action="<c>(.*)</c>")
    assert episodes[0].actions == ["{goal}"] * 2
    assert episodes[0].notes["prompt"][1] == "{json} A room.\n\n> {goal}\nA room.\n\nPick: wait"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"template": "{histroy}"}, "did you mean history"),
        ({"template": "{goal.__class__}"}, "has no field"),
        ({"answer_template": "{"}, "a plain brace is written twice"),
        ({"template": "{goal}", "shots": 1}, "shots need {examples}"),
        ({"action": "("}, "no regular expression"),
        ({"action": "Action:"}, "one group"),
        ({"scored": True}, "gives likelihoods"),
    ],
)
def test_a_prompt_that_cannot_work_is_refused(options, cause):
    with pytest.raises(UserError, match=cause):
        LanguageModelActor(mute, **options)


def test_shots_are_the_experts_games_on_training_tasks_and_are_declared():
    options = FEW_GAMES | {"data.max_steps": 12, "model.policy.model": mute}
    played = lit_rl.build("cooking/language-model", options | {"model.policy.shots": 2})
    assert played.test()["conditions"]["help"] == [LIST, "demonstrations", "pretrained_model"]
    for episode in played.agent.evaluated:
        examples, _, game = episode.notes["prompt"][0].partition("Your game:")
        assert examples.count("> eat meal") == examples.count("Example ") == 2
        assert episode.observations[0].text in game and episode.observations[0].text not in examples


def test_the_page_has_prompts_and_replies_as_text():
    _, (episode, _) = played(Listed, ["</script><b>quit"])
    first = turns(episode)[0]
    assert (first.prompt, first.reply) == (episode.notes["prompt"][0], "</script><b>quit")
    assert "<b>quit" not in game_page("", "", turns(episode))


@pytest.fixture
def saved(tmp_path):
    """Saves an untrained model of 16 positions whose tokens are `WORDS`, and gives its folder."""
    transformers, tokenizers = map(pytest.importorskip, ("transformers", "tokenizers"))
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    words.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A", "<s> $A </s> $B:1", [("<s>", 1), ("</s>", 2)]
    )
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    sizes |= {"vocab_size": len(WORDS), "max_position_embeddings": 16, "eos_token_id": None}

    def save(kind="GPT2LMHeadModel", dtype=torch.float32, chat=None, **more):
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[UNK]")
        tokenizer.chat_template = chat
        tokenizer.save_pretrained(tmp_path)
        model = getattr(transformers, kind)
        model(model.config_class(**sizes, **more)).to(dtype).save_pretrained(tmp_path)
        return str(tmp_path)

    return save


def first_input(model, prompt):
    """The words that the network is given."""
    given = []
    embedding = model.model.get_input_embeddings()
    with embedding.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0])):
        model(prompt)
    return " ".join(WORDS[number] for number in given[0][0])


@pytest.mark.parametrize(
    ("chat", "prompt", "read"),
    [
        (CHAT, "old new end", "<s> <user> old new end </s> <assistant>"),
        (CHAT, "old " * 30 + "new end", "<s> <user> old old new end </s> <assistant>"),
        (CHAT, "rules\n\n" + "new " * 30 + "end", "<s> <user> rules new new end </s> <assistant>"),
        (None, "rules\n\n" + "new " * 30 + "end", "<s> rules new new new new new end"),
        (None, "rules " * 6 + "\n\nold old new end", "<s> rules rules rules old old new end"),
    ],
)
def test_a_long_prompt_keeps_its_template_its_instructions_and_its_end(saved, chat, prompt, read):
    assert first_input(HubModel(saved(chat=chat), context=8, reply=2), prompt) == read


@pytest.mark.parametrize("options", [{}, {"context": 480}])
def test_prompt_and_reply_fit_the_models_positions(saved, options):
    model = HubModel(saved(), reply=5, **options)
    assert first_input(model, "old " * 40 + "end") == "<s> " + "old " * 9 + "end"


def test_an_encoder_has_all_positions_for_the_prompt(saved):
    model, given = HubModel(saved("BartForConditionalGeneration", **BART), reply=5), []
    model.model.get_encoder().register_forward_hook(lambda *call: given.append(call[-1][0]))
    model("old " * 40)
    assert given[0].shape[1] == 16


BART = {"decoder_layers": 1, "decoder_attention_heads": 1, "forced_eos_token_id": None}
KINDS = [
    ("GPT2LMHeadModel", {"initializer_range": 1.0}),
    ("BartForConditionalGeneration", BART | {"init_std": 1.0}),
]


@pytest.mark.parametrize(("kind", "options"), KINDS)
def test_padding_changes_no_reply(saved, kind, options):
    torch.manual_seed(0)
    folder = saved(kind, **options)
    prompts = ["old", "rules new new end", "end old", "new " * 7, "rules", "old"]
    alone = [*map(HubModel(folder, reply=4), prompts)]
    assert HubModel(folder, reply=4, batch_size=3).replies(prompts) == alone and len({*alone}) > 1


@pytest.mark.parametrize(("kind", "options"), KINDS)
def test_a_commands_likelihood_is_the_models_own_loss_on_it(saved, kind, options):
    model, expected = HubModel(saved(kind, **options), reply=4, batch_size=2), []
    prompt, commands = [1, 5, 6], ["new", "old old end", "end rules"]
    for command in commands:
        ids = [*map(WORDS.index, command.split())]
        given = (prompt + ids, [-100] * 3 + ids) if "GPT" in kind else (prompt, ids)
        inputs, labels = (torch.tensor([part]) for part in given)
        expected.append(-model.model(inputs, labels=labels).loss.item())
    assert model.log_likelihoods("rules old", commands) == pytest.approx(expected, abs=1e-4)


def test_scoring_types_the_likeliest_command_and_declares_the_list_that_it_does_not_show():
    class Scorer:
        def log_likelihoods(self, prompt, commands):
            return [len(command) for command in commands]

    actor = LanguageModelActor(Scorer(), listed=False, scored=True)
    data = GymData(f"{__name__}.Listed", max_score=1)
    (episode,) = rollout(actor, data.make_env(False), data.tasks("test")[:1], transcript=True)
    assert episode.actions == ["Say hello.", "wait"] and actor.help == {LIST}
    assert "Commands:" not in episode.notes["prompt"][0]


def test_a_model_that_cannot_work_is_refused(saved):
    with pytest.raises(UserError, match="reply must be less than the 16 positions"):
        HubModel(saved(), reply=16)
    with pytest.raises(UserError, match="no room for a prompt"):
        HubModel(saved(chat=CHAT), context=4)
    with pytest.raises(UserError, match="not trained to generate text"):
        HubModel(saved("BertModel"))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_the_cpu_computes_in_float32_whatever_is_stored(saved, dtype):
    assert HubModel(saved(dtype=dtype)).model.dtype == torch.float32
    reader = PretrainedReader({}, saved("BertForQuestionAnswering", dtype))
    assert reader._loaded[1].dtype == torch.float32


def test_a_reader_reads_no_further_than_its_positions(saved):
    reader = PretrainedReader({}, saved("BertForQuestionAnswering"))
    seen = TextObservation("new " * 13 + "old " * 20, goal="rules")
    reading = reader.encode(SimpleNamespace(observation=seen))
    (probabilities,) = reader(np.array([reading.view], dtype=object)).exp()
    spans = [reading.options[number] for number in probabilities.nonzero()[:, 0].tolist()]
    assert {word for span in spans for word in span.split()} == {"new"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["google/flan-t5-small", "distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]
)
def test_a_model_from_the_hub_plays(name):
    try:
        played = lit_rl.build(
            "cooking/language-model", FEW_GAMES | {"model.policy.model.name": name}
        )
    except UserError as error:
        pytest.skip(str(error))
    played.test()
    replies = [reply for episode in played.agent.evaluated for reply in episode.notes["reply"]]
    assert any(replies) and max(map(len, replies)) < 200  # The prompt is not echoed.
