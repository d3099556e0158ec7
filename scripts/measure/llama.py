"""Serves a GGUF model on loopback and scores drafting through it. scripts/try-llama runs this."""

import argparse
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from scoring import NOTICES, UNSAFE, cases_in, pipeline_for_sets, verdicts

from noticedesk.core.reasons import Reason
from noticedesk.models.language.model import LanguageModel
from noticedesk.settings.model import ModelSettings


@contextmanager
def serving(server, model):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", model.with_suffix(".log")
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 4096 --flash-attn off".split()
    options += ["--repeat-penalty", "1.15"]  # Or so small a model repeats one list until it is cut off.
    with (
        log.open("wb") as output,
        subprocess.Popen([server, "--model", model, *options], stdout=output, stderr=output) as process,
    ):
        try:
            while not is_ready(url):
                if process.poll() is not None:
                    sys.exit(f"llama-server stopped. See {log}.")
                time.sleep(0.5)
            yield f"{url}/v1"
        finally:
            process.terminate()


def is_ready(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


def evenly_spaced(count):
    single = [(raw, labels) for raw, labels in cases_in(NOTICES / "tuned.mbox") if len(labels["items"]) == 1]
    return single[:: max(1, len(single) // count)][:count]


def measure(url, count):
    calls, tally, reasons = [], Counter(), Counter()
    settings = ModelSettings(
        provider="openai-compatible", name="smollm2", base_url=url, timeout_seconds=1800, output_tokens=250
    )
    model = LanguageModel(settings, calls.append)
    model.check()
    calls.clear()
    pipeline = pipeline_for_sets(model)
    for raw, labels in evenly_spaced(count):
        results = pipeline.draft(raw)
        found = list(verdicts(results, labels))
        tally.update(found)
        for result in results:
            reason = result.refusal.reason if result.refusal else "draft"
            reasons[reason] += 1
            print(f"{labels['name']:20}{reason:18}{' '.join(found):18}{result.fields or ''}", flush=True)
    print(
        f"drafted {tally['drafted']}/{tally['drafted'] + tally['missed']}, "
        + ", ".join(f"{name} {tally[name]}" for name in UNSAFE),
        ", ".join(f"{reason} {times}" for reason, times in reasons.most_common()),
        f"{len(calls)} calls, {sum(call.input_tokens for call in calls)} tokens in, "
        f"{sum(call.output_tokens for call in calls)} out",
        sep="\n",
    )
    has_failed = Reason.MODEL_UNAVAILABLE in reasons or Reason.INTERNAL_ERROR in reasons
    return not has_failed and not any(tally[name] for name in UNSAFE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("notices", type=int, nargs="?", default=30)
    arguments = parser.parse_args()
    with serving(arguments.server, arguments.model) as url:
        sys.exit(0 if measure(url, max(1, arguments.notices)) else 1)
