"""Copies the weights of GATA's and QAit's own networks into ours, and compares their outputs.

Arguments: clones of xingdi-eric-yuan/GATA-public and of xingdi-eric-yuan/qait_public, whose code
is run. They need h5py. The weights are random, and the inputs have no padding.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml
from torch import Tensor, nn

from benchmarks.store import save
from lit_rl.core.records import Spec
from lit_rl.modules import GataScorer, GataSizes, PointerAnswerer, QuestionSizes, QuestionSlots
from lit_rl.nn.attention import Attention, CoAttention
from lit_rl.nn.packing import join_sequences, pack
from lit_rl.nn.transformer import Decoder, TextEncoder
from lit_rl.systems.gata.encoder import GataEncoder
from lit_rl.systems.text.lexicon import Lexicon
from lit_rl.text.specs import NameSpec, QuestionSpec, WordSpec
from lit_rl.text.tokens import tokenise

_TEXT = "You see a red apple on the counter. The fridge is closed, and a knife is in it."
_QUESTION, _COMMANDS = "Where is the knife?", ("open the fridge", "take red apple", "go to counter")
_GRAPH = frozenset(
    {
        ("red apple", "counter", "on"),
        ("knife", "fridge", "in"),
        ("fridge", "closed", "is"),
        *((thing, "kitchen", "at") for thing in ("counter", "fridge", "player")),
    }
)
_NODES = sorted({name for triple in _GRAPH for name in triple[:2]})
_WORDS = [
    *dict.fromkeys(tokenise(" ".join([_TEXT, _QUESTION, *_COMMANDS, *_NODES, "reverse self"])))
]
_SPEC: Spec = {
    **WordSpec(_WORDS, _NODES).plain(),
    **NameSpec(_NODES, ()).plain(),
    **QuestionSpec(("open", "take")).plain(),
}
_LEXICON = Lexicon(_SPEC)
_VOCABULARY = ["<pad>", "<unk>", *_LEXICON.words]
"""The originals pad with 0, so each id is ours plus 1."""


def _network(root: Path, name: str, config: dict[str, Any], *vocabularies: Any) -> Any:
    """The original's, with every weight moved, so that none is 0 or 1 as it started."""
    sys.path.insert(0, str(root))
    network = getattr(import_module("model"), name)(config, *vocabularies).eval()
    sys.path.pop(0)
    for module in ("model", "layers", "generic"):
        sys.modules.pop(module, None)
    for weight in network.parameters():
        weight.add_(0.03 * torch.randn_like(weight))
    return network


def _ids(texts: Sequence[str]) -> Tensor:
    rows = [torch.tensor([_LEXICON.words[word] + 1 for word in tokenise(t)]) for t in texts]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True)


def _packed(text: str) -> bytes:
    return _LEXICON.ids(tokenise(text))


def _copy(ours: Any, *theirs: Any) -> None:
    """A linear layer or a norm from one, or from several whose outputs stand side by side."""
    ours.weight.copy_(torch.cat([layer.weight for layer in theirs]).view_as(ours.weight))
    if ours.bias is not None:
        biases = [layer.bias for layer in theirs if layer.bias is not None]
        ours.bias.copy_(torch.cat(biases) if biases else torch.zeros(()))


def _copy_attention(ours: Attention, theirs: Any, norm: nn.Module | None = None) -> None:
    if hasattr(theirs, "fc"):  # GATA's.
        _copy(ours.query, theirs.w_qs)
        _copy(ours.key_value, theirs.w_ks, theirs.w_vs)
        _copy(ours.out, theirs.fc)
        _copy(norm or ours.norm, theirs.layer_norm)
    else:
        _copy(ours.query, theirs.query_linear)
        _copy(ours.key_value, theirs.key_linear, theirs.value_linear)
        nn.init.eye_(ours.out.weight)
        nn.init.zeros_(ours.out.bias)


def _copy_feed_forward(ours: Any, theirs: Any) -> None:
    for at, layer in ((0, theirs.norm_2), (1, theirs.FFN_1), (3, theirs.FFN_2)):
        _copy(ours.feed_forward[at], layer)


def _copy_block(ours: TextEncoder, theirs: Any) -> None:
    layers: Any = ours.convolutions
    for layer, convolution, norm in zip(layers, theirs.convs, theirs.norm_C, strict=True):
        layer.along.copy_(convolution.depthwise_conv.weight[:, 0].T)
        _copy(layer.across, convolution.pointwise_conv)
        _copy(layer.norm, norm)
    _copy(ours.norm, theirs.norm_1)
    _copy_attention(ours.attention, theirs.self_att)
    _copy_feed_forward(ours, theirs)


def _copy_co_attention(ours: CoAttention, theirs: Any, projection: nn.Linear) -> None:
    ours.weights.copy_(torch.stack([w.flatten() for w in (theirs.w4C, theirs.w4Q, theirs.w4mlu)]))
    _copy(ours.out, projection)


def _copy_gata_encoder(ours: GataEncoder, theirs: Any) -> None:
    words = theirs.word_embedding.embedding_layer.weight[1:]
    ours.embedding.weight.copy_(theirs.word_embedding_prj(words))
    _copy_block(ours.text_encoder, theirs.encoder[0])
    _copy_co_attention(ours.co_attention, theirs.attention, theirs.attention_prj)
    ours.node.weight[-len(_NODES) :] = theirs.node_embedding.embedding_layer.weight
    ours.relation.weight.copy_(theirs.relation_embedding.embedding_layer.weight)
    layers: Any = ours.layers
    for layer, gcn, gate in zip(layers, theirs.rgcns.gcns, theirs.rgcns.highways, strict=True):
        inputs, relations, bases = layer.from_node.shape
        first = gcn.bottleneck_layer.weight.T.view(relations, -1, bases)
        layer.from_node.copy_(first[:, :inputs].transpose(0, 1))
        layer.from_relation.copy_(first[:, inputs:])
        _copy(layer.out, gcn.weight)
        layer.out.bias.copy_(gcn.bias)
        _copy(layer.gate, gate)
    _copy(layers[0].carry, theirs.rgcns.input_linear)


def _gata(root: Path, continuous: bool) -> tuple[Any, Tensor, Tensor]:
    """The original's network, and the words of its nodes and relations."""
    config = yaml.safe_load((root / "configs" / "train_gata_gtf_rl.yaml").read_text())
    config["general"]["model"] |= {
        "use_pretrained_embedding": False,
        "real_valued_graph": continuous,
    }
    config["rl"]["model"]["enable_recurrent_memory"] = False
    onward = [relation.replace("_", " ") for relation in _LEXICON.schema.relations]
    relations = [*onward, *(f"{name} reverse" for name in onward)] + ["self"] * (not continuous)
    network = _network(root, "KG_Manipulation", config, _VOCABULARY, _NODES, relations)
    return network, _ids(_NODES), _ids(relations)


def compare_gata(root: Path) -> dict[str, tuple[Tensor, Tensor]]:
    sizes = GataSizes(as_published=True)
    theirs, *names = _gata(root, continuous=False)
    ours: Any = GataScorer(_SPEC, sizes=sizes).eval()
    _copy_gata_encoder(ours.encoder, theirs)
    attentions = theirs.self_attention_text, theirs.self_attention_graph
    for block, attention in zip(ours.attentions, attentions, strict=True):
        _copy_attention(block.attention, attention, block.norm)
    first, width = theirs.action_scorer_linear_1_tri_input, sizes.width
    ours.candidate.weight.copy_(first.weight[:, :width])
    ours.state.load_state_dict({"weight": first.weight[:, width:], "bias": first.bias})
    _copy(ours.value, theirs.action_scorer_linear_2)

    onward = torch.zeros(len(_LEXICON.schema.relations), len(_NODES), len(_NODES))
    for subject, object_, relation in _GRAPH:
        onward[_LEXICON.schema.number(relation), _NODES.index(subject), _NODES.index(object_)] = 1
    adjacency = torch.cat([onward, onward.transpose(1, 2), torch.eye(len(_NODES))[None]])[None]
    text, nodes = theirs.encode_text(_ids([_TEXT])), theirs.encode_graph(*names, adjacency)
    read, graph = theirs.get_match_representations(*text, *nodes)
    values = theirs.score_actions(_ids(_COMMANDS)[None], read, text[1], graph, nodes[1])[0]

    tables = _LEXICON.graph(_GRAPH)
    view = _packed(_TEXT), *tables, join_sequences(map(_packed, _COMMANDS))
    order = dict.fromkeys(name for triple in sorted(_GRAPH) for name in triple[:2])
    our_text = ours.encoder.texts([view[0]])
    our_nodes = ours.encoder.graphs(*zip(tables, strict=True))

    decoder, block = Decoder(width, sizes.as_published), theirs.obs_gen_decoder[0]
    _copy_feed_forward(decoder, block)
    _copy(decoder.join, block.FFN_0)
    _copy(decoder.norms[1], block.norm_1)
    originals = block.self_att, block.obs_att, block.node_att
    for part, attention in zip(
        (decoder.own, decoder.first, decoder.second), originals, strict=True
    ):
        _copy_attention(part, attention)
    earlier = ours.encoder.embedding(_ids([_QUESTION]) - 1)
    decoded = decoder(earlier, *ours.encoder.both_ways(our_text, our_nodes))[0]
    written = theirs.decode_for_obs_gen(_ids([_QUESTION]), read, text[1], graph, nodes[1])
    return {
        "text encoder": (our_text.states, text[0]),
        "graph encoder": (our_nodes.states, nodes[0][:, [*map(_NODES.index, order)]]),
        "scorer": (ours(ours.collate(np.array([view], dtype=object))), values),
        "decoder": (theirs.obs_gen_tgt_word_prj(decoded).log_softmax(dim=2), written.log()),
    }


def compare_continuous(root: Path) -> dict[str, tuple[Tensor, Tensor]]:
    theirs, *names = _gata(root, continuous=True)
    ours = GataEncoder(_SPEC, GataSizes(slots=len(_NODES), as_published=True), "continuous")
    _copy_gata_encoder(ours, theirs)
    onward = torch.randn(1, len(_LEXICON.schema.relations), len(_NODES), len(_NODES)).tanh()
    nodes, _ = theirs.encode_graph(*names, torch.cat([onward, onward.transpose(2, 3)], dim=1))
    return {"continuous graph encoder": (ours.weighted_graphs(onward).states, nodes)}


def compare_qait(root: Path) -> dict[str, tuple[Tensor, Tensor]]:
    config = yaml.safe_load((root / "config.yaml").read_text())
    config["model"] |= {"use_pretrained_embedding": False, "word_embedding_size": 64}
    config["distributional"]["enable"] = config["epsilon_greedy"]["noisy_net"] = False
    config["dueling_networks"] = False
    theirs = _network(root, "DQN", config, _VOCABULARY, range(256), "2 way")
    ours: Any = QuestionSlots(_SPEC, QuestionSizes(as_published=True)).eval()
    answerer: Any = PointerAnswerer(_SPEC)
    answerer.connect(ours)
    encoder, embedding, merge = ours.encoder, ours.encoder.embedding, theirs.merge_embeddings
    embedding.word.weight.copy_(theirs.word_embedding.embedding_layer.weight[1:])
    embedding.letter.weight.copy_(theirs.char_embedding.embedding_layer.weight)
    _copy(embedding.window, merge.conv2d)
    _copy(embedding.merge, merge.linear)
    embedding.merge.weight.copy_(merge.linear.weight.roll(encoder.width, dims=1))
    for highway, *parts in zip(embedding.highways, merge.high.gate, merge.high.linear, strict=True):
        _copy(highway, *parts)
    blocks = *theirs.encoders, *theirs.aggregators
    for block, original in zip((encoder.reader, *encoder.blocks), blocks, strict=True):
        _copy_block(block, original)
    projection = theirs.context_question_attention_resizer
    _copy_co_attention(encoder.co_attention, theirs.context_question_attention, projection)
    _copy(ours.shared[0], theirs.action_scorer_shared_linear)
    for slot, scorer in enumerate(theirs.action_scorers):
        ours.heads.weight[:, slot, 0] = scorer.weight[1:]
        ours.heads.bias[:, slot, 0] = scorer.bias[1:]
    pointer = theirs.answer_pointer
    _copy(answerer.pointer.streams, pointer.w_1, pointer.w_1_advantage)
    _copy(answerer.pointer.out, pointer.w_2)
    _copy(answerer.yes_no[0], theirs.question_answerer_output_1)
    _copy(answerer.yes_no[2], theirs.question_answerer_output_2)

    text, question = (
        theirs.representation_generator(ids, embedding.spellings[ids - 1])
        for ids in (_ids([_TEXT]), _ids([_QUESTION]))
    )
    matched = theirs.get_match_representations(*text, *question)
    values = torch.stack(theirs.action_scorer(matched, torch.ones(3, 1, len(_VOCABULARY))), dim=1)
    answers = [theirs.answer_question(matched, text[1])]
    theirs.answer_type = "pointing"
    answers.append(theirs.answer_question(matched, text[1]))

    both, masks = (_packed(_TEXT), _packed(_QUESTION)), [pack(range(len(_VOCABULARY) - 1))] * 3
    views = np.array([(*both, join_sequences(masks))], dtype=object)
    places = pack(range(len(tokenise(_TEXT))))
    answered = answerer(np.array([(*both, places, answerer.kind.encode(""))], dtype=object))
    return {
        "encoder": (encoder(views).states, matched),
        "scorer": (ours(ours.collate(views)), values[:, :, 1:]),
        # An untrained `AnswerKind` gives each kind of answer one half.
        "answerer": (answered, (torch.cat(answers, dim=1) / 2).log()),
    }


@torch.no_grad()
def main() -> None:
    gata, qait = map(Path, sys.argv[1:])
    torch.manual_seed(0)
    np.random.seed(0)
    outputs = {
        "GATA": compare_gata(gata) | compare_continuous(gata),
        "QAit": compare_qait(qait),
    }
    parts = {
        f"{system}'s {part}": {
            "largest_difference": f"{(ours - theirs).abs().max():.0e}",
            "spread": float(theirs.std()),
        }
        for system, pairs in outputs.items()
        for part, (ours, theirs) in pairs.items()
    }
    save("originals", {"parts": parts})


if __name__ == "__main__":
    main()
