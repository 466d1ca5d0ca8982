"""Writes the golden numbers in fixtures/ with PyTorch and scikit-learn.

The models are those of benchmarks/torch_baseline.py, at tiny sizes. The methods that it lacks are written out below,
one bag or one token at a time.

    pip install torch numpy scikit-learn
    python crates/re-train/tests/model/make_golden.py
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from sklearn import metrics
from torch import Tensor, nn

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[3] / "benchmarks"))
import torch_baseline as baseline  # noqa: E402

REACH, WORDS, WIDTH, HIDDEN, LABELS, ETA = 10, 12, 6, 3, 4, 0.25
LENGTHS, BAG_SIZES, BAG_LABELS = [9, 2, 5, 7, 4, 8, 6, 3], [3, 1, 2, 2], [2, 2, 0, 1]


def rounded(tensor: Tensor) -> list[float]:
    return [round(value, 6) for value in tensor.detach().flatten().tolist()]


def shrink_baseline() -> None:
    sizes = {"MAX_LEN": REACH, "WORD_DIM": 4, "POS_DIM": 1, "TOKEN_DIM": WIDTH, "HIDDEN": HIDDEN}
    vars(baseline).update(sizes)
    baseline.Qare.width, baseline.Pcnn.width, baseline.BiLstm.width = WIDTH, 3 * HIDDEN, 2 * HIDDEN
    baseline.Qare.top_words = 3
    baseline.ENCODERS.update(cnn=Cnn, bigru=BiGru, stpre=Stpre)


class Cnn(nn.Module):
    width, dropout = HIDDEN, 0.0

    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Linear(3 * WIDTH, HIDDEN)

    def forward(self, tokens: Tensor, batch: baseline.Batch) -> Tensor:
        kernel = self.conv.weight.view(HIDDEN, 3, WIDTH).transpose(1, 2)
        maps = [F.conv1d(row[:length].T, kernel, self.conv.bias, padding=1) for row, length in zip(tokens, LENGTHS)]
        return torch.stack([row.amax(1).tanh() for row in maps])


class BiGru(nn.Module):
    width, dropout, entity_weight = HIDDEN, 0.0, 0.0

    def __init__(self) -> None:
        super().__init__()
        self.ahead, self.behind = nn.GRU(WIDTH, HIDDEN), nn.GRU(WIDTH, HIDDEN)
        self.query = nn.Parameter(torch.randn(1, HIDDEN))

    @staticmethod
    def states(cell: nn.GRU, tokens: Tensor) -> Tensor:
        """PyTorch's own cell applies the reset gate after the hidden product, so only its weights are used."""
        state, states, (to_reset, to_update, to_new) = torch.zeros(HIDDEN), [], cell.weight_hh_l0.chunk(3)
        for token in tokens:
            reset, update, new = (cell.weight_ih_l0 @ token + cell.bias_ih_l0).chunk(3)
            reset, update = (reset + to_reset @ state).sigmoid(), (update + to_update @ state).sigmoid()
            state = update * state + (1 - update) * (new + to_new @ (reset * state)).tanh()
            states.append(state)
        return torch.stack(states)

    def forward(self, tokens: Tensor, batch: baseline.Batch) -> Tensor:
        vectors = []
        for row, length, entities in zip(tokens, LENGTHS, batch.entities):
            states = self.states(self.ahead, row[:length]) + self.states(self.behind, row[:length].flip(0)).flip(0)
            weights = (states @ self.query[0]).softmax(0) + self.entity_weight * F.one_hot(entities, length).sum(0)
            vectors.append(weights @ states)
        return torch.stack(vectors)


class Stpre(BiGru):
    entity_weight = 1.0


def our_names(model: nn.Module) -> dict[str, Tensor]:
    """The model's weights under the last parts of the names that ours have."""
    renames = {
        "tokens.words.weight": "words",
        "tokens.to_head.weight": "positions.to_head",
        "tokens.to_tail.weight": "positions.to_tail",
        "classify": "output",
        "encoder.conv.": "Convolutional.",
        "encoder.scale": "relation_scale",
        "encoder.shift": "relation_shift",
        "encoder.": "",
        "feed.0": "feed_in",
        "feed.2": "feed_out",
        "weight_ih_l0": "input",
        "weight_hh_l0": "hidden",
        "bias_ih_l0": "bias",
    }
    named = {}
    for name, weight in model.named_parameters():
        for old, new in renames.items():
            name = name.replace(old, new)
        named[name] = weight
    return {name: weight for name, weight in named.items() if "bias_hh" not in name}


def relation_aware(classify: nn.Linear, bag: Tensor) -> Tensor:
    """[labels, width]: the bag's weighted sum for each relation."""
    return (classify.weight @ bag.T).softmax(1) @ bag


def other_loss(name: str, classify: nn.Linear, bags: tuple[Tensor, ...], labels: Tensor) -> Tensor:
    def own_logits(sums: Tensor) -> Tensor:
        return (sums * classify.weight).sum(-1) + classify.bias

    if name == "avg":
        return F.cross_entropy(classify(torch.stack([bag.mean(0) for bag in bags])), labels)
    if name == "discriminative":
        logits = classify(torch.stack([relation_aware(classify, bag)[label] for bag, label in zip(bags, labels)]))
        return F.cross_entropy(logits, labels) + F.binary_cross_entropy(logits.softmax(1)[:, 0], (labels == 0).float())
    if name == "sigmoid":
        logits = torch.stack([classify(bag).amax(0) for bag in bags])
        return F.binary_cross_entropy_with_logits(logits, F.one_hot(labels, LABELS).float()) * LABELS
    sums = torch.stack([relation_aware(classify, bag) for bag in bags])
    if name == "att-ra":
        return F.cross_entropy(own_logits(sums), labels)
    # BAG_ATT on three bags with one label, and one alone.
    unit = F.normalize(sums[:3], dim=-1)
    likeness = torch.stack([sum((unit[i] * unit[j]).sum(-1) for j in range(3) if j != i) for i in range(3)])
    group = (likeness.softmax(0)[..., None] * sums[:3]).sum(0)
    return F.cross_entropy(own_logits(torch.stack([group, sums[3]])), torch.tensor([2, 1]))


def bag_scores(name: str, classify: nn.Linear, bag: Tensor) -> Tensor:
    if name in ("att", "discriminative"):
        return classify(relation_aware(classify, bag)).softmax(1).diagonal()
    if name in ("att-ra", "bag-att"):
        return classify(relation_aware(classify, bag)).diagonal().softmax(0)
    if name == "avg":
        return classify(bag.mean(0)).softmax(0)
    return (classify(bag).sigmoid() if name == "sigmoid" else classify(bag).softmax(1)).amax(0)


def models() -> dict[str, Any]:
    torch.manual_seed(1)
    words = torch.randint(1, WORDS, (len(LENGTHS), max(LENGTHS))) * (torch.arange(max(LENGTHS)) < torch.tensor(LENGTHS)[:, None])
    batch = baseline.Batch(words, torch.stack([torch.randperm(length)[:2] for length in LENGTHS]))
    rows, labels = torch.arange(len(LENGTHS)).split(BAG_SIZES), torch.tensor(BAG_LABELS)
    slots = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
    # No perturbation, as the two generators differ.
    torch.randn_like = torch.zeros_like
    encoders: dict[str, Any] = {}
    for encoder in ["qare", "cnn", "pcnn", "bilstm", "bigru", "stpre"]:
        model = baseline.Model(torch.randn(WORDS, 4), LABELS, encoder, "mmil").eval()
        for name, weight in model.named_parameters():
            weight.data = torch.zeros_like(weight) if "bias_hh" in name else (weight + 0.2 * torch.randn(weight.shape)).round(decimals=3)
        strategies = {}
        for name in ["mmil", "one", "att", "avg", "att-ra", "bag-att", "discriminative", "sigmoid"][: 8 if encoder == "qare" else 3]:
            model.zero_grad()
            model.strategy, bags = name, model.encode(batch).split(BAG_SIZES)
            loss = model.loss(batch, slots, labels, ETA) if name in ("mmil", "one", "att") else other_loss(name, model.classify, bags, labels)
            loss.backward()
            scores = torch.stack([bag_scores(name, model.classify, bag) for bag in bags])
            strategies[name] = {"loss": loss.item(), "scores": rounded(scores), "word_grads": rounded(model.tokens.words.weight.grad.to_dense())}
        weights = {name: rounded(weight) for name, weight in our_names(model).items()}
        encoders[encoder] = {"weights": weights, "logits": rounded(model.classify(model.encode(batch))), "strategies": strategies}
    assert encoders["qare"]["strategies"]["mmil"]["word_grads"] != encoders["qare"]["strategies"]["one"]["word_grads"], "no true set grew"
    sentences = [row[:length].tolist() for row, length in zip(words, LENGTHS)]
    return {"sentences": sentences, "entities": batch.entities.tolist(), "bag_sizes": BAG_SIZES, "labels": BAG_LABELS, "encoders": encoders}


def rankings() -> list[dict[str, Any]]:
    rng, cases = np.random.default_rng(0), []
    # With one decimal most scores are tied.
    for decimals in (6, 1):
        hits = rng.random(150) < 0.25
        scores = (0.7 * rng.random(150) + 0.3 * hits).round(decimals)
        precision, recall, _ = (values[:-1] for values in metrics.precision_recall_curve(hits, scores))
        figures = {
            "auc": metrics.auc(recall, precision),
            "average_precision": metrics.average_precision_score(hits, scores),
            "max_f1": max(metrics.f1_score(hits, scores >= threshold) for threshold in scores),
        }
        cases.append({"scores": scores.tolist(), "hits": hits.astype(int).tolist(), **figures})
    return cases


if __name__ == "__main__":
    shrink_baseline()
    for file, content in (("models.json", models()), ("rankings.json", rankings())):
        (HERE / "fixtures" / file).write_text(json.dumps(content, separators=(",", ":")) + "\n")
