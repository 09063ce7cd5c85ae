"""Write five pretrained networks as TOSA models, each in f32 and in f16.

    python -m scripts.soundness.models FOLDER

Each model gets a `.tosa` file, its inputs as `.npy` files, and a manifest that runs it on them.
Before it is written, it must show that it does its job, by recognising a cat for instance.
networks.py credits the weights. The photographs are scikit-image's samples, both CC0: the cat by
Stefan van der Walt, and the coffee cup by Rachel Michetti.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from skimage import data as photographs
from skimage.transform import resize

from scripts.soundness import networks
from scripts.soundness.lowering import Builder
from tosa_harness import load_backend
from tosa_harness.case import Trial
from tosa_harness.formats.flatbuffer import write_graph
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor

_TOKENS = 16
_IMAGENET_CATS = range(281, 286)


@dataclass(frozen=True)
class Source:
    """A network's published files, and how it is to be lowered."""

    repository: str
    weights: networks.Weights
    new_builder: Callable[[], Builder]

    def build(self, network: Callable[..., Graph], *inputs: Tensor) -> Trial:
        builder = self.new_builder()
        return Trial(network(builder, self.weights, *inputs), builder.inputs)

    def vocabulary(self) -> dict[str, int]:
        """Return each token's id. Our sentences use only words that are single tokens."""
        path = Path(hf_hub_download(self.repository, "tokenizer.json"))
        return json.loads(path.read_bytes())["model"]["vocab"]


@dataclass(frozen=True)
class Model:
    """A graph with its inputs, and the outcome of the check that it does its job."""

    trial: Trial
    works: bool
    evidence: str


def _first_output(trial: Trial) -> Tensor:
    outputs = load_backend("reference").run(trial.graph, trial.inputs)
    return outputs[trial.graph.outputs[0]][0].astype(np.float64)


def _image(photograph: Tensor, side: int) -> Tensor:
    """Crop a wide photograph to a square, scale it, and normalise it as for ImageNet."""
    height, width, _ = photograph.shape
    square = photograph[:, (width - height) // 2 :][:, :height]
    return (resize(square, (side, side)) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]


def _by_similarity(trials: list[Trial], alike: str, unlike: str) -> Model:
    """Check that the first trial's features are close to the second's, and far from the third's."""
    first, *others = (_first_output(trial)[0] for trial in trials)
    near, far = (first @ x / np.linalg.norm(first) / np.linalg.norm(x) for x in others)
    return Model(
        trials[0], near > far + 0.4, f"cosine {near:.3f} to {alike}, {far:.3f} to {unlike}"
    )


def _resnet(source: Source) -> Model:
    """It was trained at 224 by 224 pixels, so it is checked at that size, but saved at 64."""
    small, full = (source.build(networks.resnet, _image(photographs.cat(), n)) for n in (64, 224))
    label = int(_first_output(full).argmax())
    return Model(small, label in _IMAGENET_CATS, f"a cat is class {label}; cats are 281 to 285")


def _dinov2(source: Source) -> Model:
    pictures = photographs.cat(), photographs.cat()[:, ::-1], photographs.coffee()
    trials = [source.build(networks.dinov2, _image(picture, 56)) for picture in pictures]
    return _by_similarity(trials, "the cat's mirror image", "a cup")


def _minilm(source: Source) -> Model:
    vocabulary = source.vocabulary()
    sentences = [
        "[CLS] a man is playing a guitar on the stage tonight . [SEP]",
        "[CLS] this evening a musician performs with his guitar . [SEP]",
        "[CLS] interest rates fell sharply in the third quarter . [SEP]",
    ]
    ids = [[vocabulary[word] for word in sentence.split()] for sentence in sentences]
    padded = [np.pad(one, (0, _TOKENS - len(one))) for one in ids]
    rows = np.union1d(padded, range(2000, 3000))
    trials = [source.build(networks.minilm, rows, rows.searchsorted(x), x != 0) for x in padded]
    return _by_similarity(trials, "a paraphrase", "another topic")


def _distilgpt2(source: Source) -> Model:
    vocabulary = source.vocabulary()
    sentence = (
        "Last week the new mayor of London had a meeting with the President of the United States"
    )
    # GPT-2 writes the space before a word as the letter U+0120.
    ids = [vocabulary[word] for word in sentence.replace(" ", " \u0120").split()]
    rows = np.union1d(ids, range(2000))
    trial = source.build(networks.distilgpt2, rows, rows.searchsorted(ids[:-1]))
    best = int(rows[_first_output(trial)[-1].argmax()])
    evidence = f"after 'the United' comes token {best}; 'States' is {ids[-1]}"
    return Model(trial, best == ids[-1], evidence)


@dataclass(frozen=True)
class Recipe:
    repository: str
    make: Callable[[Source], Model]
    widens: bool
    """As `Builder.widens`. Front ends differ in that, so the models do too."""


RECIPES = {
    "minilm": Recipe("sentence-transformers/all-MiniLM-L6-v2", _minilm, widens=False),
    "resnet18": Recipe("timm/resnet18.a1_in1k", _resnet, widens=False),
    "resnet50": Recipe("timm/resnet50.a1_in1k", _resnet, widens=True),
    "dinov2": Recipe("facebook/dinov2-small", _dinov2, widens=True),
    "distilgpt2": Recipe("distilbert/distilgpt2", _distilgpt2, widens=True),
}


def _save(trial: Trial, folder: Path, name: str) -> None:
    (folder / f"{name}.tosa").write_bytes(write_graph(trial.graph))
    inputs = {operand: {"file": f"{name}.{operand}.npy"} for operand in trial.inputs}
    for operand, values in trial.inputs.items():
        np.save(folder / inputs[operand]["file"], values)
    manifest = {"model": f"{name}.tosa", "cases": [{"name": "sample", "inputs": inputs}]}
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False))


def main() -> None:
    parser = argparse.ArgumentParser(description="Write five pretrained networks as TOSA models.")
    parser.add_argument("folder", type=Path, help="where to write them; they take 0.7 GB")
    parser.add_argument("--model", action="append", choices=RECIPES, help="by default, all")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.model or RECIPES:
        recipe = RECIPES[name]
        weights = load_file(hf_hub_download(recipe.repository, "model.safetensors"))
        for dtype in (DType.F32, DType.F16):
            new_builder = partial(Builder, dtype, recipe.widens)
            model = recipe.make(Source(recipe.repository, weights, new_builder))
            print(f"{name}_{dtype}: {len(model.trial.graph.nodes)} ops; {model.evidence}")
            if not model.works:
                raise SystemExit(f"{name}_{dtype} does not compute what it should")
            _save(model.trial, arguments.folder, f"{name}_{dtype}")


if __name__ == "__main__":
    main()
