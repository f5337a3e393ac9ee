"""Ends while daemon threads read their frames: python_exit.py PROBE_LIBRARY."""

import atexit
import ctypes
import os
import sys
import threading
import warnings

probe = ctypes.CDLL(sys.argv[1])
probe.stack.restype = ctypes.c_char_p
atexit.register(lambda: print("the handler has", "its line" if b"python_exit.py" in probe.stack() else "no line"))
assert probe.find_python()
probe.linger_at_exit()


def launch_from_deep_in_a_package():
    """Each frame has code of its own, so that a reading is long, and meets whatever the exit frees."""
    source = "".join(f"def call{n}(): call{n + 1}()\n" for n in range(500)) + "def call500(): probe.read_for_ever()"
    names = {"probe": probe}
    exec(compile(source, "/env/site-packages/" + "\u6a21\u578b/" * 20 + "a.py", "exec"), names)
    names["call0"]()


for _ in range(2):
    threading.Thread(target=launch_from_deep_in_a_package, daemon=True).start()
threading.Thread(target=probe.read_slowly, args=(ctypes.pythonapi.Py_IsInitialized,), daemon=True).start()
probe.wait_for_readers(3)

# The child has none of the threads, and must not wait for them.
warnings.simplefilter("ignore", DeprecationWarning)
if os.fork() == 0:
    atexit._clear()
    os._exit(0)
assert os.wait()[1] == 0
