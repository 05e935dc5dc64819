"""Records what PyTorch makes of the texts in test/fixtures/multilingual/texts.json.

    pip install torch transformers
    python scripts/reference-outputs.py
"""

import json
from pathlib import Path

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

EMBEDDER = "ibm-granite/granite-embedding-97m-multilingual-r2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
FOLDER = Path(__file__).parent.parent / "test/fixtures/multilingual"


def run(kind, name, *texts):
    """The texts go in one padded batch, in 32-bit floats."""
    batch = AutoTokenizer.from_pretrained(name)(*texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        output = kind.from_pretrained(name, dtype=torch.float32)(**batch)
    return output, batch.attention_mask.sum(1).tolist()


samples = json.loads((FOLDER / "texts.json").read_text("utf8"))
questions = [sample["question"] for sample in samples]
passages = [sample["passage"] for sample in samples]

output, tokens = run(AutoModel, EMBEDDER, questions + passages)
vectors = torch.nn.functional.normalize(output.last_hidden_state[:, 0])

pairs = [(question, passage) for question in questions for passage in passages]
output, _ = run(AutoModelForSequenceClassification, RERANKER, *map(list, zip(*pairs)))
logits = output.logits.view(len(questions), len(passages))

reference = {
    "tokens": tokens,
    "vectors": [" ".join(f"{value:.4f}" for value in vector) for vector in vectors.tolist()],
    "logits": [[round(logit, 2) for logit in row] for row in logits.tolist()],
}
(FOLDER / "pytorch.json").write_text(json.dumps(reference, indent=2) + "\n")
