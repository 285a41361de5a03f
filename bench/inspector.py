"""Asks siphon-inspect what its page would."""

import contextlib
import json
import subprocess
import time
import urllib.request

LIVE_VIEWS = ["areas", "threads", "history", "collections", "followed",  # The map and the heap.
              "profile?kind=cpu", "timeline", "oldLayout"]
OTHER_VIEWS = ["histogram", "retained", "loaders", "classes", "strings", "code", "allocations",
               "stepping", "startup", "virtualThreads", "arenas"]


@contextlib.contextmanager
def inspecting(java, arguments):
    """Yields a function that sends a request, the program's output, and the inspector."""
    command = [java.with_name("siphon-inspect"), "--", *arguments]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        assert process.stdout is not None
        url = next(line for line in process.stdout if line.startswith("Open ")).split()[1]

        def ask(request, data=None):
            with opener.open(f"{url}api/v1/{request}", data) as answer:
                return json.load(answer)

        try:
            yield ask, process.stdout, process
        finally:
            process.kill()


def seconds_watched(java, arguments):
    start = time.perf_counter()
    with inspecting(java, arguments) as (ask, _, _):
        next_look = start
        while not ask("session")["vm"]["ended"]:
            if time.perf_counter() >= next_look:
                next_look += 1
                for view in LIVE_VIEWS:
                    ask(view)
            time.sleep(0.02)
        return time.perf_counter() - start


def seconds_left_alone(java, arguments):
    """An inspector looks at the program as it starts, and is then killed."""
    start = time.perf_counter()
    with inspecting(java, arguments) as (ask, output, process):
        for view in LIVE_VIEWS:
            ask(view)
        process.kill()
        output.read()
        return time.perf_counter() - start


def view_seconds(java, arguments):
    """The program prints a line when it is ready, and ends with its input. Also gives its size."""
    times = {}
    with inspecting(java, arguments) as (ask, output, _):
        output.readline()

        def timed(request, data=None, name=None):
            start = time.perf_counter()
            answer = ask(request, data)
            times[name or request.partition("?")[0]] = time.perf_counter() - start
            return answer

        ask("collect", b"")
        timed("collect", b"")
        answers = {view: timed(view) for view in LIVE_VIEWS + OTHER_VIEWS}
        timed("histogram?reachable=1", name="reachable objects")
        commonest = answers["histogram"]["classes"][0]["classId"]
        timed(f"class?class={commonest}")
        timed(f"method?class={commonest}&index=0")
        instances = timed(f"instances?class={commonest}")["instances"]
        timed(f"object?object={instances[0]['object']}")
        timed(f"path?instanceOf={commonest}", name="path to a typical one")
        timed(f"path?object={instances[0]['object']}", name="path to the oldest")
        timed(f"path?object={instances[-1]['object']}", name="path to the newest")
        timed(f"stack?thread={answers['threads']['threads'][0]['threadId']}")
    objects = sum(tally["count"] for tally in answers["retained"]["classes"])
    return times, (f"{objects:,} live objects, {answers['areas']['classes']:,} classes, "
                   f"{len(answers['threads']['threads']):,} threads")
