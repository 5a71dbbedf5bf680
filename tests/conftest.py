import os
import signal
import tempfile
from contextlib import ExitStack
from inspect import signature

import pytest
import trustme
from hypothesis import settings

from superspider.model.memory import collect_seldom
from superspider.workflows import subprocess_job
from tests.forking import FORKS, ForkedJob
from tests.in_process import InProcess, assembled, hand_back_the_reactor, one_parser
from tests.running import Crawler, required_browser
from tests.serving import Server

collect_seldom()
settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")
_OURS = ("SUPERSPIDER_", "TYPESAFE_", "GOOGLE_", "PAGESPEED_", "OPENAI_", "ANTHROPIC_", "GEMINI_")
for variable in [name for name in os.environ if name.startswith(_OURS)]:
    del os.environ[variable]
# A shell starts a background job deaf to Ctrl-C, and the programs under test would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _keep_files_in_memory(folder="/dev/shm"):
    """Thousands of crawl files are written, synced and removed."""
    if FORKS and "TMPDIR" not in os.environ and os.access(folder, os.W_OK):
        room = os.statvfs(folder)
        if room.f_bavail * room.f_frsize > 4e9 and not room.f_flag & os.ST_NOEXEC:
            os.environ["TMPDIR"] = tempfile.tempdir = folder


_keep_files_in_memory()


def _servers():
    with ExitStack() as stack:
        yield lambda routes, **options: stack.enter_context(Server(routes, **options))


serve = pytest.fixture(_servers, name="serve")
serve_module = pytest.fixture(_servers, name="serve_module", scope="module")


def _crawler(request, home):
    """In a test that is marked `in_process`, `crawl` and `resume` start no program."""
    return (InProcess if request.node.get_closest_marker("in_process") else Crawler)(home)


@pytest.fixture
def crawler(request, tmp_path):
    return _crawler(request, tmp_path)


@pytest.fixture(scope="module")
def module_crawler(request, tmp_path_factory):
    return _crawler(request, tmp_path_factory.mktemp("crawls"))


@pytest.fixture
def assemble(tmp_path):
    """Gives a crawler, from which `Component.from_crawler` builds one component."""
    with ExitStack() as stack, one_parser():

        def make(folder="crawl", **given):
            crawler = assembled(tmp_path / folder, **given)
            stack.callback(crawler.spider.assembly.file.close)
            return crawler

        yield make


@pytest.fixture(autouse=True, scope="session")
def _reactor_can_stop(twisted_greenlet):
    yield
    hand_back_the_reactor()


@pytest.fixture(autouse=True, scope="session")
def _quick_starts(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        # No test needs the system's authorities, which every process would otherwise load.
        trustme.CA().cert_pem.write_to_path(trusted := tmp_path_factory.mktemp("trust") / "ca.pem")
        patch.setenv("SSL_CERT_FILE", str(trusted))
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        patch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.getbasetemp().parent / "node"))
        if FORKS:
            patch.setattr(subprocess_job, "run_module", ForkedJob)
        yield


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = required_browser()
    # Its own background requests go nowhere.
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    # A full Chromium would draw its address bar's pop-ups, unseen, for each new window.
    unused = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
    in_one_process = ["--in-process-gpu", "--enable-features=NetworkServiceInProcess2"]
    lean = ["--disable-gpu", f"--disable-features={unused}", *in_one_process]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[only_loopback, *lean])


def pytest_collection_finish():
    collect_seldom()


def pytest_collection_modifyitems(items):
    """The longest go first. Files that mostly wait take turns with those that keep a core busy."""
    order = """
        rules/test_sites test_cluster browser/test_faults web/test_pages test_scope_and_limits cms/
        browser/test_options test_bad_responses web/test_workbench browser/test_boundaries
        providers/test_faults mcp/ browser/test_rendered_site e2e/test_scrapy witness/
        test_released_files site_report/test_report browser/ test_resume test_auto_pace test_traps
        test_order workflows/test_migration test_watch upgrades/ extending/ providers/ workflows/
        e2e/ web/ crawler/ results/
    """.split()
    items.sort(key=lambda item: [*(part in item.nodeid for part in order), True].index(True))


def pytest_make_parametrize_id(val):
    """Bytes make unreadable ids, and those of a gzip file differ from worker to worker."""
    return "bytes" if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """pytest-twisted would call every test inside the reactor, where Playwright cannot run."""
    test = pyfuncitem.obj
    test(**{name: pyfuncitem.funcargs[name] for name in signature(test).parameters})
    return True
