"""Writes the tiny random models of the tests, with the hidden states that `transformers` gives.

python generate.py                  rewrites the folders beside this file
python generate.py MODEL FILE       writes the hidden states of a published model to FILE
"""

import json
import string
import sys
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

SENTENCES = ["the river flows past Oslo , and the mills are singing", "born", "she was born in a northern town ."]
WORDS = "the river flow past oslo and mill are sing born she was in north town new york".split()
ENDINGS = ["s", "ing", "ern"]
CHARACTERS = string.ascii_lowercase + "O,.@#"


def word_piece() -> Tokenizer:
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    letters = [*CHARACTERS.replace("O", ""), *(f"##{ending}" for ending in ["ing", "ern", *string.ascii_lowercase])]
    pieces = [*special, "[unused0]", *WORDS, *letters]
    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.decoder = decoders.WordPiece()
    # As sentence-transformers saves its models.
    tokenizer.enable_padding(length=16)
    tokenizer.enable_truncation(16)
    return tokenizer


def byte_pairs() -> Tokenizer:
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    words = [f"Ġ{word}" for word in WORDS] + ENDINGS
    merges = list(dict.fromkeys((word[:end], word[end]) for word in words for end in range(1, len(word))))
    pieces = dict.fromkeys([*special, *CHARACTERS, "Ġ", *(start + end for start, end in merges)])
    tokenizer = Tokenizer(models.BPE({piece: at for at, piece in enumerate(pieces)}, merges))
    tokenizer.add_special_tokens(special)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def unigram() -> Tokenizer:
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    pieces = dict.fromkeys([*special, *(f"▁{word}" for word in WORDS), *ENDINGS, "▁", *CHARACTERS])
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.add_special_tokens(special)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer


def write_states(model: str, path: Path) -> None:
    """Each sentence is tokenised whole, after a space, and the sentences are run as one padded batch."""
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=transformers.utils.cached_file(model, "tokenizer.json")
    )
    pieces = [tokenizer(f" {sentence}")["input_ids"] for sentence in SENTENCES]
    network = transformers.AutoModel.from_pretrained(model, dtype=torch.float32).eval()
    padding = network.config.pad_token_id
    padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in pieces], True, padding)
    with torch.no_grad():
        states = network(padded, attention_mask=padded != padding).last_hidden_state[padded != padding]
    rounded = [round(value, 6) for value in states.flatten().tolist()]
    path.write_text(json.dumps({"sentences": SENTENCES, "pieces": pieces, "states": rounded}) + "\n")


def write_model(name: str, tokenizer: Tokenizer, head: type, dtype: torch.dtype, **sizes: float) -> None:
    folder = Path(__file__).parent / name
    config = transformers.AutoConfig.for_model(
        name, vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=48, **sizes
    )
    model = head.from_config(config)  # type: ignore[attr-defined]
    # Untrained biases are 0 and scales are 1, which would hide a mix-up of them.
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.4)
    model.to(dtype).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    write_states(str(folder), folder / "expected.json")


def main() -> None:
    if len(sys.argv) == 3:
        write_states(sys.argv[1], Path(sys.argv[2]))
        return
    torch.manual_seed(0)
    bare, with_head = transformers.AutoModel, transformers.AutoModelForMaskedLM
    sizes = {"hidden_size": 12, "intermediate_size": 20, "num_hidden_layers": 2, "num_attention_heads": 3}
    write_model("bert", word_piece(), bare, torch.float32, **sizes)
    write_model("distilbert", word_piece(), with_head, torch.float16, dim=12, hidden_dim=20, n_layers=2, n_heads=2)
    write_model("roberta", byte_pairs(), with_head, torch.float32, type_vocab_size=1, layer_norm_eps=1e-2, **sizes)
    write_model("xlm-roberta", unigram(), with_head, torch.bfloat16, type_vocab_size=1, **sizes)


if __name__ == "__main__":
    main()
