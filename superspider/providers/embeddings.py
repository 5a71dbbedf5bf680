"""Pages by meaning: the most similar, the off-topic, and the related that do not link yet."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superspider.inputs.config.model import Config
from superspider.model.facts.page import HYPERLINK
from superspider.model.facts.providers import Related, Semantics, State
from superspider.providers import models
from superspider.providers.provider import Access, Page, Provider, Store, Work, missing, storing
from superspider.providers.service import Call, Gap

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
_CHARACTERS = 2000
_BATCH = 16
_BLOCK = 256
_RELATED = 0.6
_NEIGHBOURS = 10
_SUGGESTIONS = 3
_PAGES_FOR_A_TOPIC = 10
Vectors = NDArray[np.float32]


@cache
def local_model(name: str = LOCAL_MODEL, *, download: bool) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from loguru import logger

    logger.disable("fastembed")
    if name == LOCAL_MODEL and name not in str(TextEmbedding.list_supported_models()):
        source, file = ModelSource(hf=name), "onnx/model.onnx"
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, source, 384, model_file=file)
    folder = str(Path.home() / ".cache" / "superspider")
    try:
        return TextEmbedding(name, cache_dir=folder, local_files_only=not download)
    except ValueError:
        cause = (
            "could not be downloaded" if download else "is not downloaded, and --no-external is set"
        )
        raise Gap(State.FAILED, f"the model {name} {cause}") from None


def _access(config: Config) -> Access:
    if config.embeddings == "local":
        return Access(None, lacks=missing("fastembed", "ai"))
    return models.access(str(config.embeddings))


def _embedder(work: Work) -> tuple[str, Callable[[list[str]], Any]]:
    config = work.config
    if config.embeddings == "local":
        name = config.embeddings_model or LOCAL_MODEL

        def locally(texts: list[str]) -> Any:
            try:
                return list(local_model(name, download=not config.no_external).embed(texts))
            except Gap as gap:
                work.service.barred = gap
                raise

        return name, locally
    name = config.embeddings_model or str(models.VENDORS[str(config.embeddings)].embedding_model)

    def remotely(texts: list[str]) -> Any:
        with models.client(work.access, config, name, "--embeddings-model") as client:
            reply = client.embeddings.create(model=name, input=texts, encoding_format="float")
        return [each.embedding for each in sorted(reply.data, key=lambda each: each.index or 0)]

    return name, remotely


def _collect(work: Work) -> Store:
    service, (model, embed) = work.service, _embedder(work)

    def text_of(page: Page) -> str:
        return "\n".join(filter(None, work.text_of(page, _CHARACTERS).values()))

    def unit_vectors(texts: list[str]) -> bytes:
        vectors = np.array(embed(texts), np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if len(vectors) != len(texts) or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ValueError
        return bytes((vectors / lengths).tobytes())

    keys = {page: service.key_of((model, text_of(page))) for page in work.pages}
    new = list({key: page for page, key in keys.items() if service.recall(key) is None}.values())
    batches = (new[start : start + _BATCH] for start in range(0, len(new), _BATCH))
    calls = ((b, Call(None, partial(unit_vectors, list(map(text_of, b))))) for b in batches)
    gaps: dict[str, Gap] = {}
    for batch, answer in service.ask_each(calls):
        if isinstance(answer, Gap):
            gaps |= {keys[page]: answer for page in batch}
        else:
            rows = np.frombuffer(answer, np.float32).reshape(len(batch), -1)
            service.keep((keys[page], row.tobytes()) for page, row in zip(batch, rows, strict=True))
    size = next(filter(None, (len(service.recall(key) or b"") for key in keys.values())), 0)
    odd = Gap(State.FAILED, "its vector has another length than the rest")
    pages = [page for page, key in keys.items() if size and len(service.recall(key) or b"") == size]
    vectors = np.frombuffer(b"".join(service.recall(keys[page]) for page in pages), np.float32)
    found: dict[Page, object] = {page: gaps.get(key, odd) for page, key in keys.items()}
    if pages:
        found |= dict(_compared(work, pages, vectors.reshape(len(pages), -1)))
    return storing(work, Semantics, iter(found.items()))


def _compared(work: Work, pages: list[Page], vectors: Vectors) -> Iterator[tuple[Page, Semantics]]:
    """A block of rows at a time, so that no matrix of all pairs is held."""
    total, most = vectors.sum(axis=0), min(_NEIGHBOURS, len(pages) - 1)
    for start in range(0, len(pages), _BLOCK):
        for place, cosines in enumerate(vectors[start : start + _BLOCK] @ vectors.T, start):
            page, others = pages[place], total - vectors[place]
            cosines[place] = -2
            nearest = sorted(np.argpartition(-cosines, most)[:most], key=lambda k: (-cosines[k], k))
            related = [(pages[k], round(float(cosines[k]), 3)) for k in nearest]
            topic = None
            if len(pages) >= _PAGES_FOR_A_TOPIC:
                topic = round(float(vectors[place] @ others / (np.linalg.norm(others) or 1)), 3)
            sql = (
                "SELECT coalesce(final_id, target_id) FROM links"
                " LEFT JOIN endings ON url_id = target_id WHERE source_id = ? AND kind = ?"
            )
            linked = {target for (target,) in work.file.db.execute(sql, (page.id, HYPERLINK))}
            unlinked = [
                Related(other.address, cosine)
                for other, cosine in related
                if _RELATED <= cosine < work.config.semantic_similarity_threshold
                and other.id not in linked
            ]
            closest, cosine = (related[0][0].address, related[0][1]) if related else (None, None)
            yield page, Semantics(closest, cosine, topic, tuple(unlinked[:_SUGGESTIONS]))


PROVIDER = Provider(
    "embedding",
    "Embeddings",
    "--embeddings",
    lambda config: config.embeddings,
    _access,
    _collect,
    where="id IN (SELECT url_id FROM content WHERE word_count)",
    cap=lambda config: config.embeddings_max_urls,
    cap_option="--embeddings-max-urls",
    workers=1,
)
