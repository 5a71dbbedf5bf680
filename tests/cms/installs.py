"""Debian's WordPress and MediaWiki, installed into a temporary folder and served on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.running import free_port, required, wait_until

HERE = Path(__file__).parent
_PHP = ("-d", "error_reporting=E_ERROR", "-d", "opcache.enable_cli=1")


def installed(name):
    if not (folder := Path("/usr/share", name)).is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return folder


def run(*command, env):
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running(*command, env):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), env=env, **quiet) as process:
        try:
            yield
        finally:
            for each in (*psutil.Process(process.pid).children(recursive=True), process):
                each.kill()


def answers(family, address):
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


@contextmanager
def php_server(root, port, env, *router):
    env = env | {"PHP_CLI_SERVER_WORKERS": "2"}
    with running("php", *_PHP, "-S", f"127.0.0.1:{port}", "-t", root, *router, env=env):
        wait_until(lambda: answers(socket.AF_INET, ("127.0.0.1", port)))
        yield SimpleNamespace(origin=f"http://127.0.0.1:{port}")


@contextmanager
def wordpress(home):
    source, port, php = installed("wordpress"), free_port(), required("php")
    root, plug = home / "site", home / "db.sock"
    shutil.copytree(source, root, ignore=shutil.ignore_patterns(".htaccess"), ignore_dangling_symlinks=True, symlinks=True)  # fmt: skip
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        target = (source / link.relative_to(root)).resolve()
        link.unlink()
        link.symlink_to(target)
    shutil.copy(HERE / "wordpress_config.php", root / "wp-config.php")
    env = os.environ | {"SITE_HOST": f"127.0.0.1:{port}", "SITE_DATABASE": str(plug)}
    options = ("--no-defaults", f"--datadir={home / 'db'}", *["--user=root"] * (os.geteuid() == 0))
    (home / "db").mkdir()
    (home / "db" / "site").mkdir()
    with ExitStack() as stack:
        private = ("--skip-networking", "--skip-grant-tables", "--innodb-flush-log-at-trx-commit=0")
        stack.enter_context(
            running(required("mariadbd"), *options, f"--socket={plug}", *private, env=env)
        )
        wait_until(lambda: answers(socket.AF_UNIX, str(plug)))
        for step in ("install", "fill"):
            run(php, *_PHP, HERE / "wordpress_content.php", root, step, env=env)
        yield stack.enter_context(php_server(root, port, env, HERE / "wordpress_router.php"))


@contextmanager
def mediawiki(home, articles):
    source, port, php = installed("mediawiki"), free_port(), required("php")
    env = os.environ | {"MW_CONFIG_FILE": str(home / "LocalSettings.php")}
    place = ("--dbtype=sqlite", f"--dbpath={home}", f"--confpath={home}", "--scriptpath=")
    about = (f"--server=http://127.0.0.1:{port}", "--pass=a-long-test-password", "--skins=Vector")
    run(
        php,
        *_PHP,
        source / "maintenance/install.php",
        *place,
        *about,
        "Garden Wiki",
        "Keeper",
        env=env,
    )
    with (home / "LocalSettings.php").open("a") as settings:
        settings.write(
            f"$wgUsePathInfo = true; $wgArticlePath = '/index.php/$1'; $wgCacheDirectory = '{home}';"
        )
        settings.write("$wgPingback = false; $wgUseInstantCommons = false; $wgJobRunRate = 0;")
    for title, text in articles.items():
        (home / f"{title}.txt").write_text(text, encoding="utf-8")
    files = sorted(home.glob("*.txt"))
    run(php, *_PHP, source / "maintenance/importTextFiles.php", "--overwrite", *files, env=env)
    with php_server(source, port, env) as server:
        yield server
