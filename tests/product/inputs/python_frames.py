"""Checks the collector's reading of this interpreter's frames: python_frames.py PROBE_LIBRARY."""

import asyncio
import ctypes
import linecache
import os
import sys
import threading
import unittest

PROBE = sys.argv.pop(1)
# The first lets go of the GIL in a call, as PyTorch does. The second keeps it, as CuPy may.
probe, probe_with_gil = ctypes.CDLL(PROBE), ctypes.PyDLL(PROBE)
for library in probe, probe_with_gil:
    library.find_python.restype = ctypes.c_bool
    library.call_key.restype = ctypes.c_uint64
    library.stack.restype = ctypes.c_char_p
assert probe.find_python()


def frames(text):
    rows = (row.split("\t") for row in os.fsdecode(text).splitlines())
    return [(file, function.split(".")[-1], *map(int, numbers)) for file, function, *numbers in rows]


def place(text):
    return frames(text)[-1][:3]


def here():
    caller = sys._getframe(1)
    return os.path.abspath(__file__), caller.f_code.co_name, caller.f_lineno


def defined_in(path, source):
    names = {"probe": probe}
    exec(compile(source, path, "exec"), names)
    return names["call"]


class Frames(unittest.TestCase):
    def test_the_line_of_the_call(self):
        self.assertEqual(place(probe.stack()), here())
        self.assertEqual(place(probe_with_gil.stack()), here())

    def test_frameworks_and_packages_lead_out_to_the_script(self):
        inner = defined_in("/env/lib/python3.12/site-packages/torch/nn/functional.py", "def call(): return probe.stack()")
        outer = defined_in("/env/site-packages/models/net.py", "\n\ndef call(inner): return inner()")
        stack, expected = frames(outer(inner)), here()
        self.assertEqual([(os.path.basename(file), line) for file, _, line, *_ in stack[:2]], [("functional.py", 1), ("net.py", 3)])
        self.assertEqual([frame[:3] for frame in stack[2:]], [expected])

    def test_the_script_is_found_beyond_a_deep_framework(self):
        deep = defined_in("/env/site-packages/jax/a.py", "def call(n): return call(n - 1) if n else probe.stack()")
        self.assertEqual(place(deep(300)), here())

    def test_any_name_of_a_file(self):
        for path in "/home/zo\u00eb/\u6a21\u578b\U0001f680.py", os.fsdecode(b"/home/zo\xeb/a.py"):
            self.assertEqual(place(defined_in(path, "def call(): return probe.stack()")())[0], path)

    def test_generators_coroutines_and_constructors(self):
        def generator():
            yield place(probe.stack()), here()

        async def coroutine():
            await asyncio.sleep(0)
            return place(probe.stack()), here()

        self.assertEqual(*next(generator()))
        self.assertEqual(*asyncio.run(coroutine()))
        # Once it is warm, Python 3.13 puts a frame of its own before a constructor's.
        made = defined_in("/env/site-packages/torch/a.py", "class call:\n def __init__(self): self.stack = probe.stack()")
        for _ in range(100):
            self.assertEqual(place(made().stack), here())

    @unittest.skipIf(sys.version_info < (3, 11), "columns came with Python 3.11")
    def test_two_calls_on_a_line_differ(self):
        self.assertNotEqual(probe.call_key(), probe.call_key())
        file, _, line, start, end = frames(probe.stack())[-1]
        self.assertEqual(linecache.getline(file, line)[start:end], "probe.stack()")

    def test_a_line_keeps_its_key_as_the_code_warms_up(self):
        first = {probe.call_key() for _ in range(3000)}
        second = {probe.call_key() for _ in range(3000)}
        self.assertEqual((len(first), len(second), len(first | second)), (1, 1, 2))

    def test_code_that_takes_the_memory_of_earlier_code_gets_its_own_key(self):
        keys = {defined_in("/home/cell.py", "\n" * line + "def call(): return probe.call_key()")() for line in range(50)}
        self.assertEqual(len(keys), 50)

    def test_threads_with_and_without_the_gil_get_their_own_lines(self):
        sys.setswitchinterval(1e-5)
        wrong = []

        def work(number):
            library = (probe, probe_with_gil)[number % 2]
            call = defined_in(f"/home/{number}.py", "def call(library): return library.stack(), library.call_key()")
            seen = {call(library) for _ in range(1500)}
            if [place(stack) for stack, _ in seen] != [(f"/home/{number}.py", "call", 1)]:
                wrong.append(seen)

        threads = [threading.Thread(target=work, args=(number,)) for number in range(8)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(wrong, [])

    def test_a_thread_that_runs_no_python_has_no_frames(self):
        libc, thread, key = ctypes.CDLL(None), ctypes.c_ulong(), ctypes.c_uint64(1)
        self.assertEqual(libc.pthread_create(ctypes.byref(thread), None, probe.call_key, None), 0)
        libc.pthread_join(thread, ctypes.byref(key))
        self.assertEqual(key.value, 0)


unittest.main()
