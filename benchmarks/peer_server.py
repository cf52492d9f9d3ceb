"""CTranslate2 behind a bare server with dynamic batching. `benchmarks.serving` starts it."""

import asyncio
import json
import sys

import uvicorn

from benchmarks.peer import Peer


def main(model: str, converted: str, port: str, workers: str, batch_size: str) -> None:
    peer, queue, tasks = Peer(model, converted, int(workers)), asyncio.Queue(), []

    async def work() -> None:
        while True:
            batch = [await queue.get()]
            await asyncio.sleep(0.002)  # for those that arrive together
            batch += [queue.get_nowait() for _ in range(min(queue.qsize(), 64 // int(workers) - 1))]
            texts, answers = zip(*batch, strict=True)
            outputs = await asyncio.to_thread(peer.translate, texts, 1, int(batch_size))
            for answer, output in zip(answers, outputs, strict=True):
                answer.set_result(output)

    async def app(_scope, receive, send) -> None:
        tasks.extend(asyncio.create_task(work()) for _ in range(int(workers) - len(tasks)))
        answer = asyncio.get_running_loop().create_future()
        queue.put_nowait((json.loads((await receive())["body"])["q"], answer))
        body = json.dumps({"translatedText": await answer}).encode()
        await send(
            {"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"%d" % len(body))]}
        )
        await send({"type": "http.response.body", "body": body})

    uvicorn.run(app, host="127.0.0.1", port=int(port), lifespan="off", log_level="warning", interface="asgi3")


if __name__ == "__main__":
    main(*sys.argv[1:])
