"""Threads, Ctrl-C, forks and other processes."""

import _thread
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bcednet
from bcednet import Engine
from samples import LINE, LINE_TEXT, SHOP, WORD, WORD_TEXT

forks = pytest.mark.skipif(sys.platform != "linux", reason="Python forks only on Linux")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")


@pytest.fixture(autouse=True)
def ctrl_c_raises() -> Iterator[None]:
    """A shell's background job inherits an ignored SIGINT, and Python then sets no handler."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_threads_share_an_engine(engine: Engine) -> None:
    with ThreadPoolExecutor(6) as pool:
        texts = [reading.text for reading in pool.map(engine.read, [WORD, LINE] * 10)]
    assert texts == [WORD_TEXT, LINE_TEXT] * 10


@pytest.fixture
def stalled(tmp_path: Path) -> Iterator[bcednet._native.Job]:
    """A job that cannot end during the test: its page's file has become a pipe that nothing writes to."""
    path = tmp_path / "page.png"
    path.write_bytes(WORD.read_bytes())
    pages = bcednet._native.Page.of_file(str(path))
    path.unlink()
    os.mkfifo(path)
    yield Engine("cpu", 1)._loaded.photos.start(pages, None)
    os.close(os.open(path, os.O_RDWR))


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a named pipe")
def test_another_thread_can_interrupt_a_wait(stalled: bcednet._native.Job) -> None:
    # The timer runs only if the wait releases the GIL.
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        stalled.wait()


def test_an_engine_works_after_ctrl_c(engine: Engine) -> None:
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        list(engine.read_files([SHOP] * 100_000))
    assert engine.read(WORD).text == WORD_TEXT


def in_fork(work: Callable[[], object]) -> object:
    """What `work` returns or raises in a forked child."""

    def child() -> None:
        try:
            sender.send(work())
        except bcednet.Error as error:
            sender.send(error)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    try:
        assert receiver.poll(120), "the child hangs"
        return receiver.recv()
    finally:
        process.kill()
        process.join()


@forks
def test_a_busy_engine_works_after_a_fork_but_its_stream_raises(engine: Engine) -> None:
    bcednet.read(WORD)
    stream = engine.read_files([SHOP] * 9)
    next(stream)
    assert in_fork(lambda: (engine.read(WORD).text, bcednet.read(LINE).text)) == (WORD_TEXT, LINE_TEXT)
    assert isinstance(in_fork(lambda: next(stream)), bcednet.DeviceError)
    assert len(list(stream)) == 8


@forks
def test_a_gpu_is_refused_after_a_fork() -> None:
    Engine("auto")
    assert "spawn" in str(in_fork(lambda: Engine("gpu")))


def test_an_engine_pickles_as_its_options() -> None:
    engine = pickle.loads(pickle.dumps(Engine("cpu", 1, lexicon=["Company"])))
    assert engine.read(WORD).text == "Company"


def test_python_exits_quietly_with_work_in_hand_and_without_other_packages() -> None:
    script = (
        "import sys, bcednet; stream = bcednet.Engine().read_files([sys.argv[1]] * 9);"
        "print(next(stream).text); assert not {'numpy', 'PIL', 'ray'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, WORD], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, WORD_TEXT, "")
