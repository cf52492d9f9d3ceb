"""More work than a server can finish."""

import http.client
import json
from contextlib import ExitStack, closing

from tests.support.processes import Tunegate, eventually
from tunegate.gateway.admission import MOST_CHARACTERS


def test_a_full_queue_refuses_until_its_clients_disconnect(tmp_path):
    hours_of_work = "".join(
        f"Order {number} has not arrived yet, and the shop does not answer.\n" for number in range(20_000)
    )
    ask = {"source": "en", "target": "fr"}
    with Tunegate(tmp_path).serve("--pair", "en-fr", "--model", "google-t5/t5-small", "--beam-size", 16) as server:

        def post_a_long_text():
            return server.request("POST", "/translate", json=ask | {"q": "Thank you." + " " * 5000})

        with ExitStack() as clients:
            for _ in range(4):
                client = clients.enter_context(
                    closing(http.client.HTTPConnection(server.url.removeprefix("http://")))
                )
                client.request(
                    "POST", "/translate", json.dumps(ask | {"q": hours_of_work[: MOST_CHARACTERS // 4 - 500]})
                )
                # Until the server has it, a long text of ours could take its place.
                assert server.translate("Thank you.")["translatedText"]
            assert eventually(lambda: post_a_long_text().headers.get("retry-after")) == "30"
            assert server.translate("Thank you.")["translatedText"]
        eventually(lambda: post_a_long_text().is_success)
