"""fastText or scikit-learn behind plain FastAPI routes: `python peer_service.py PEER PORT`."""

import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

import peers

app = FastAPI()


class One(BaseModel):
    text: str


class Many(BaseModel):
    texts: list[str]


class Result(BaseModel):
    sentiment: str
    probabilities: dict[str, float]


def classify(texts: list[str]) -> list[dict[str, object]]:
    if sys.argv[1] == "fastText":
        names, shares = model.predict(list(map(peers.prepare, texts)), k=3)
        rows = [
            {n[9:]: p for n, p in zip(ns, ps.tolist(), strict=True)}
            for ns, ps in zip(names, shares, strict=True)
        ]
    else:
        labels = model.classes_.tolist()
        rows = [dict(zip(labels, row, strict=True)) for row in model.predict_proba(texts).tolist()]
    return [{"sentiment": max(row, key=row.get), "probabilities": row} for row in rows]


# `async` and a declared answer are FastAPI's fastest path: no thread, and pydantic writes the JSON.
@app.post("/predict")
async def predict(request: One) -> Result:
    return classify([request.text])[0]


@app.post("/predict/batch")
async def predict_batch(request: Many) -> list[Result]:
    return classify(request.texts)


@app.get("/health/ready")
async def ready() -> bool:
    return True


if __name__ == "__main__":
    model = peers.load_fasttext() if sys.argv[1] == "fastText" else peers.load_pipeline()
    uvicorn.run(app, port=int(sys.argv[2]), access_log=False, log_level="warning")
