"""Asks siphon-inspect what its page would."""

import contextlib
import json
import pathlib
import re
import subprocess
import threading
import time
import urllib.request

PAGE = pathlib.Path(__file__).resolve().parent.parent / "src/inspector/page"
POINTS_OF_PLOT = 600
LIVE_VIEWS = ["areas", "threads", "history", "collections", "followed",  # The map and the heap.
              "profile?kind=cpu", "timeline", "oldLayout"]
OTHER_VIEWS = ["histogram", "retained", "loaders", "classes", "strings", "code", "allocations",
               "stepping", "startup", "virtualThreads", "arenas"]


@contextlib.contextmanager
def inspecting(java, arguments):
    """Yields a function that sends a request, the program's output, the inspector and its URL."""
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
            yield ask, process.stdout, process, url
        finally:
            process.kill()


def seconds_watched(java, arguments):
    start = time.perf_counter()
    with inspecting(java, arguments) as (ask, _, _, _):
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
    with inspecting(java, arguments) as (ask, output, process, _):
        for view in LIVE_VIEWS:
            ask(view)
        process.kill()
        output.read()
        return time.perf_counter() - start


def view_seconds(java, arguments):
    """The program prints a line when it is ready, and ends with its input. Also gives its size."""
    times = {}
    with inspecting(java, arguments) as (ask, output, _, _):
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


def drawn_views(java, arguments, log):
    """For such a program too. Yields its size, and then what draw_views.js says of each view, with
    the longest `pause` in milliseconds by the VM's log."""
    logging = f"-Xlog:safepoint:file={log}:none:filecount=0"
    with inspecting(java, [logging, *arguments]) as (ask, output, _, url):
        waiting = threading.Thread(target=output.readline)
        waiting.start()
        for _ in range(POINTS_OF_PLOT):
            waiting.join(0.05)
            if waiting.is_alive():
                ask("areas")
        waiting.join()
        locks = ask("profile?kind=locks")
        yield (f"{sum(tally['count'] for tally in ask('histogram')['classes']):,} objects, "
               f"{ask('virtualThreads')['count']:,} virtual threads, "
               f"{len(ask('collections')['collections'])} collections, "
               f"a profile of {len(locks['nodes']) // 2:,} paths and {len(locks['cells']) // 3:,} cells")
        with open(log) as lines, subprocess.Popen(
                ["node", PAGE / "draw_views.js", url], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                text=True, bufsize=1) as browser:
            assert browser.stdin is not None and browser.stdout is not None
            lines.read()
            for line in browser.stdout:
                time.sleep(0.2)
                pauses = re.findall(r'"Inspector".*Total: (\d+) ns', lines.read())
                yield {**json.loads(line), "pause": max(map(int, pauses), default=0) / 1e6}
                browser.stdin.write("\n")
        if browser.returncode != 0:
            raise subprocess.CalledProcessError(browser.returncode, browser.args)
