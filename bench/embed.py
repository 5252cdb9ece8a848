"""Serves a BERT-style sentence-transformers model on loopback, as an OpenAI-compatible /v1/embeddings."""

import argparse
import functools
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Floats = NDArray[np.float32]


class Encoder:
    """BERT with mean pooling. NumPy alone is quick enough for short texts, and saves installing PyTorch."""

    def __init__(self, model: str) -> None:
        self.config = json.loads(Path(hf_hub_download(model, "config.json")).read_text(encoding="utf-8"))
        self.weights: dict[str, Floats] = load_file(hf_hub_download(model, "model.safetensors"))
        self.tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(128)

    def embed(self, text: str) -> list[float]:
        ids = self.tokenizer.encode(text).ids
        state = self.weights["embeddings.word_embeddings.weight"][ids]
        state += self.weights["embeddings.position_embeddings.weight"][: len(ids)]
        state += self.weights["embeddings.token_type_embeddings.weight"][0]
        state = self.normalise(state, "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            state = self.layer(state, f"encoder.layer.{number}")
        mean = state.mean(axis=0)
        return [float(part) for part in mean / np.linalg.norm(mean)]

    def layer(self, state: Floats, name: str) -> Floats:
        shape = (len(state), self.config["num_attention_heads"], -1)
        query, key, value = (
            self.linear(state, f"{name}.attention.self.{part}").reshape(shape).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        attended = (shares / shares.sum(axis=-1, keepdims=True) @ value).swapaxes(0, 1).reshape(state.shape)
        state = state + self.linear(attended, f"{name}.attention.output.dense")
        state = self.normalise(state, f"{name}.attention.output")
        wide = self.linear(state, f"{name}.intermediate.dense")
        gelu = wide / 2 * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self.normalise(state + self.linear(gelu, f"{name}.output.dense"), f"{name}.output")

    def linear(self, state: Floats, name: str) -> Floats:
        return state @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def normalise(self, state: Floats, name: str) -> Floats:
        centred = state - state.mean(axis=-1, keepdims=True)
        scaled: Floats = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self.config["layer_norm_eps"])
        return scaled * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", nargs="?", default="sentence-transformers/all-MiniLM-L6-v2")
    options.add_argument("--port", type=int, default=8089)
    args = options.parse_args()
    embed = functools.cache(Encoder(args.model).embed)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            data = [{"index": index, "embedding": embed(text)} for index, text in enumerate(texts)]
            body = json.dumps({"data": data}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_request(self, *_: object, **__: object) -> None:
            """Only faults are logged."""

    server = ThreadingHTTPServer(("127.0.0.1", args.port), Handler)
    print(f"--ai-endpoint=http://127.0.0.1:{server.server_port}/v1 --ai-embedding-model={args.model}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
