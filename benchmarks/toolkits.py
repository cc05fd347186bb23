"""Eole and JoeyNMT, each in an environment of its own, at one shape and with one vocabulary."""

import json
import re
import subprocess
import sys
import time
from datetime import datetime

SHAPE = {"width": 128, "feed_forward": 512, "heads": 4, "encoder_layers": 3, "decoder_layers": 2}
VOCAB, BATCH, LONGEST = 4000, 1500, 100

SUBWORDS = f"""
import sentencepiece as spm
spm.SentencePieceTrainer.train(
    input="train.ko,train.en", model_prefix="sp", model_type="bpe", vocab_size={VOCAB},
    byte_fallback=True, normalization_rule_name="identity", minloglevel=2)
model = spm.SentencePieceProcessor("sp.model")
pieces = [model.id_to_piece(id) for id in range(3, {VOCAB})]
with open("vocab.eole", "w", encoding="utf-8") as file:
    file.writelines(f"{{piece}}\\t{{{VOCAB} - n}}\\n" for n, piece in enumerate(pieces))
with open("vocab.txt", "w", encoding="utf-8") as file:
    file.writelines(f"{{piece}}\\n" for piece in ["<unk>", "<pad>", "<s>", "</s>", *pieces])
"""


class Peer:
    name: str
    packages: tuple[str, ...]
    trial_steps: int  # of the short run that measures its speed

    def __init__(self, work, environments, rate, shape=SHAPE):
        self.work, self.rate, self.shape = work, rate, shape
        environment = environments.resolve() / self.name.lower()
        self.bin = environment / ("Scripts" if sys.platform == "win32" else "bin")
        if not environment.exists():
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            self.call("pip", "install", "torch==2.13.0", *self.packages)
        if not (work / "vocab.txt").exists():
            self.call("python", "-c", SUBWORDS)

    def call(self, program, *arguments, input=None):
        line = [self.bin / program, *map(str, arguments)]
        done = subprocess.run(
            line, cwd=self.work, input=input, capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            sys.exit(f"{self.name} failed:\n{done.stderr[-3000:]}")
        return done

    def train(self, steps):
        """Returns the command's seconds, and the steps and target tokens a second of its log."""
        path = self.work / f"{self.name}.yaml"
        path.write_text(json.dumps(self.config(steps), indent=1))  # JSON is YAML too
        started = time.monotonic()
        log = self.run_training(path.name).stderr
        (self.work / f"{self.name}.log").write_text(log, encoding="utf-8")
        seconds = time.monotonic() - started
        reports = [
            (datetime.fromisoformat(m["time"]).timestamp(), int(m["step"]), float(m["speed"]))
            for m in re.finditer(self.report, log)
        ]
        (start, first, _), (end, last, _) = reports[0], reports[-1]  # the first includes start-up
        speeds = [speed for _, _, speed in reports[1:]]
        return seconds, (last - first) / (end - start), sum(speeds) / len(speeds)


class Eole(Peer):
    name, packages, trial_steps = "Eole", ("eole==0.6.4", "aiohttp"), 100
    report = r"\[(?P<time>\S+ \S+) INFO\] Step +(?P<step>\d+)/.*/ *(?P<speed>\d+) tok/s"

    def config(self, steps):
        return {
            "seed": 1,
            "src_vocab": "vocab.eole",
            "tgt_vocab": "vocab.eole",
            "share_vocab": True,
            "report_every": 20,
            "data": {"corpus_1": {"path_src": "train.ko", "path_tgt": "train.en"}},
            "transforms": ["sentencepiece", "filtertoolong"],
            "transforms_configs": {
                "sentencepiece": {"src_subword_model": "sp.model", "tgt_subword_model": "sp.model"},
                "filtertoolong": {"src_seq_length": LONGEST, "tgt_seq_length": LONGEST},
            },
            "training": {
                "model_path": f"eole-{steps}-{self.rate}",
                "world_size": 1,
                "gpu_ranks": [],
                "compute_dtype": "fp32",
                "self_attn_backend": "pytorch",
                "num_workers": 0,
                "batch_type": "tokens",
                "batch_size": BATCH,
                "bucket_size": 40000,
                "normalization": "tokens",
                "optim": "adam",
                "adam_beta2": 0.98,
                "decay_method": "cosine",
                "learning_rate": self.rate,
                "warmup_steps": steps // 6,
                "param_init_method": "xavier_uniform",
                "max_grad_norm": 1.0,
                "dropout": [0.0],
                "attention_dropout": [0.0],
                "log_attention_entropy": False,  # on by default, and it costs time
                "label_smoothing": 0.1,
                "train_steps": steps,
                "valid_steps": steps + 1,
                "save_checkpoint_steps": steps,
            },
            "model": {
                "architecture": "transformer",
                "heads": self.shape["heads"],
                "hidden_size": self.shape["width"],
                "transformer_ff": self.shape["feed_forward"],
                "encoder": {"layers": self.shape["encoder_layers"]},
                "decoder": {"layers": self.shape["decoder_layers"]},
                "share_embeddings": True,
                "share_decoder_embeddings": True,
                "embeddings": {
                    "word_vec_size": self.shape["width"],
                    "position_encoding_type": "SinusoidalInterleaved",
                },
            },
        }

    def run_training(self, config):
        return self.call("eole", "train", "--config", config)

    def predict(self, part, *more):
        """Translate `part`.ko into eole.out, and return the log."""
        model = json.loads((self.work / "Eole.yaml").read_text())["training"]["model_path"]
        files = ["--model_path", model, "--src", f"{part}.ko", "--output", "eole.out"]
        options = ["--beam_size", 4, "--compute_dtype", "fp32", "--self_attn_backend", "pytorch"]
        return self.call("eole", "predict", *files, *options, *more).stderr

    def translate(self, part):
        self.predict(part)
        return (self.work / "eole.out").read_text(encoding="utf-8").split("\n")[:-1]


class JoeyNMT(Peer):
    name, trial_steps = "JoeyNMT", 40
    packages = ("joeynmt==2.3.0", "sentencepiece==0.2.0", "importlib_metadata")
    report = r"(?P<time>\S+ \S+) - INFO .*Step: +(?P<step>\d+),.*Tokens per Sec: +(?P<speed>\d+)"

    def config(self, steps):
        side = {
            "level": "bpe",
            "max_length": LONGEST,
            "voc_file": "vocab.txt",
            "tokenizer_type": "sentencepiece",
            "tokenizer_cfg": {"model_file": "sp.model"},
        }
        stack = {
            "type": "transformer",
            "num_heads": self.shape["heads"],
            "hidden_size": self.shape["width"],
            "ff_size": self.shape["feed_forward"],
            "dropout": 0.0,
            "layer_norm": "pre",
            "embeddings": {"embedding_dim": self.shape["width"], "scale": True},
        }
        return {
            "name": "koen",
            "joeynmt_version": "2.3.0",
            "model_dir": "joeynmt-model",
            "use_cuda": False,
            "data": {
                "train": "train",
                "dev": "few",  # it saves only after validating, which is not what is measured
                "dataset_type": "plain",
                "src": side | {"lang": "ko"},
                "trg": side | {"lang": "en"},
            },
            "testing": {
                "beam_size": 4,
                "beam_alpha": 1.0,
                "batch_size": 50,
                "batch_type": "sentence",
                "max_output_length": 80,
                "eval_metrics": ["chrf"],
            },
            "training": {
                "optimizer": "adamw",
                "adam_betas": [0.9, 0.98],
                "scheduling": "warmupinversesquareroot",
                "learning_rate": self.rate,
                "learning_rate_warmup": 200,
                "learning_rate_min": 0.0,
                "label_smoothing": 0.1,
                "batch_type": "token",
                "batch_size": 2 * BATCH,  # it does not sort by length, so half of this is padding
                "normalization": "tokens",
                "clip_grad_norm": 1.0,
                "epochs": 100,
                "updates": steps,
                "validation_freq": steps,
                "logging_freq": 10,
                "early_stopping_metric": "loss",
                "overwrite": True,
            },
            "model": {
                "initializer": "xavier_uniform",
                "embed_initializer": "xavier_uniform",
                "tied_embeddings": True,
                "tied_softmax": True,
                "encoder": stack | {"num_layers": self.shape["encoder_layers"]},
                "decoder": stack | {"num_layers": self.shape["decoder_layers"]},
            },
        }

    def run_training(self, config):
        return self.call("python", "-m", "joeynmt", "train", config, "--skip-test")

    def translate(self, part):
        text = (self.work / f"{part}.ko").read_text(encoding="utf-8")
        done = self.call("python", "-m", "joeynmt", "translate", "JoeyNMT.yaml", input=text)
        return done.stdout.split("\n")[:-1]


def write_data(pairs, work):
    """The line-aligned files that both peers read."""
    work.mkdir(parents=True, exist_ok=True)
    for part, rows in (pairs | {"few": pairs["valid"][:10]}).items():
        for side, language in enumerate(["ko", "en"]):
            text = "".join(f"{row[side]}\n" for row in rows)
            (work / f"{part}.{language}").write_text(text, encoding="utf-8", newline="\n")
