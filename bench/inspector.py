"""Asks siphon-inspect what its page would."""

import contextlib
import json
import subprocess
import time
import urllib.request

LIVE_VIEWS = ["areas", "threads", "history", "collections", "followed"]  # The map and the heap.
OTHER_VIEWS = ["histogram", "retained", "loaders", "classes", "strings", "code"]


@contextlib.contextmanager
def inspecting(java, arguments):
    """Yields a function that sends a request, and the program's output."""
    command = [java.with_name("siphon-inspect"), "--", *arguments]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        url = next(line for line in process.stdout if line.startswith("Open ")).split()[1]

        def ask(request, data=None):
            with opener.open(f"{url}api/v1/{request}", data) as answer:
                return json.load(answer)

        try:
            yield ask, process.stdout
        finally:
            process.kill()


def seconds_watched(java, arguments):
    start = time.perf_counter()
    with inspecting(java, arguments) as (ask, _):
        next_look = start
        while not ask("session")["vm"]["ended"]:
            if time.perf_counter() >= next_look:
                next_look += 1
                for view in LIVE_VIEWS:
                    ask(view)
            time.sleep(0.05)
        return time.perf_counter() - start


def view_seconds(java, arguments):
    """The program prints a line when it is ready, and ends with its input."""
    times = {}
    with inspecting(java, arguments) as (ask, output):
        output.readline()

        def timed(request, data=None):
            start = time.perf_counter()
            answer = ask(request, data)
            times[request.partition("?")[0]] = time.perf_counter() - start
            return answer

        ask("collect", b"")
        timed("collect", b"")
        answers = {view: timed(view) for view in LIVE_VIEWS + OTHER_VIEWS}
        commonest = answers["histogram"]["classes"][0]["classId"]
        timed(f"class?class={commonest}")
        timed(f"instances?class={commonest}")
        timed(f"path?instanceOf={commonest}")
        timed(f"stack?thread={answers['threads']['threads'][0]['threadId']}")
    return times
