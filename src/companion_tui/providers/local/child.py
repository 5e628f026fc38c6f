"""The server's own process. It lives exactly as long as its standard input stays open.

The system closes that pipe however the parent ends, so a crash leaves nothing behind. The key comes
the same way, because other users can read a command line.
"""

import json
import os
import sys
import threading
from typing import Any


def _serve(settings: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.n_ctx = settings["context_tokens"]
    params.chat_template = settings["chat_template"]
    params.api_keys = [settings["key"]]
    params.hostnames, params.port, params.cors_origins = ["127.0.0.1"], 0, "localhost"
    params.ui = params.endpoint_slots = params.warmup = False
    params.offline = True
    params.n_parallel = 1  # one slot, which keeps the last prompt warm
    params.cache_ram_mib = 512  # and a few others, for a committee's speakers
    params.n_batch = params.n_ubatch = 128  # progress is reported, and Stop heard, between batches
    params.verbosity = 1  # errors alone, so that no prompt is logged
    if hasattr(os, "sched_getaffinity"):
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    return xllamacpp.Server(params)


def _threads() -> int:
    """Beyond four, half of the processors are likely to be the second threads of a core."""
    available = len(os.sched_getaffinity(0))
    return available if available <= 4 else max(4, available // 2)


def _leave_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    to_parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever llama.cpp prints is for the log
    watch = threading.Thread(target=_leave_with_parent, daemon=True)
    watch.start()
    server = _serve(settings)
    print(server.listening_address, file=to_parent, flush=True)
    watch.join()


if __name__ == "__main__":
    main()
